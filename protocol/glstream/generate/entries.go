package main

import (
	"cmp"
	"strings"
)

// entries returns the functions that programs call, and the list in which libglvnd looks them up.
func entries(t *table) string {
	var o output
	o.line("#include \"context.h\"\n\n#pragma GCC diagnostic ignored \"-Wunused-parameter\"")
	for _, r := range t.rows {
		if r.result != "" {
			entry(&o, r)
		}
	}
	o.line("\nconst struct gs_entry_point gs_gl_entry_points[] = {")
	for _, e := range t.entryPoints {
		o.line("\t{%q, (gs_function)entry_%s},", e.name, e.row.name)
	}
	o.line("};\n\nconst size_t gs_gl_entry_point_count = GS_COUNT(gs_gl_entry_points);")
	return o.String()
}

func entry(o *output, r *row) {
	declared, passed := []string{}, []string{"c"}
	for _, p := range r.params {
		declared, passed = append(declared, declare(p.ctype, p.name)), append(passed, p.name)
	}
	call := toC(cmp.Or(r.clauses["="], r.clauses["through"], "gs_"+r.name+"("+strings.Join(passed, ", ")+")"))
	enter := "gs_enter"
	if r.has("survives") {
		enter = "gs_enter_even_if_lost"
	}
	o.line("\nstatic %s(%s) {", declare(r.result, "entry_"+r.name), cmp.Or(strings.Join(declared, ", "), "void"))
	o.line("\tstruct gs_context *c = %s();\n\tif (!c)\n\t\treturn%s;", enter, failure(r, r.result))
	if r.result == "void" {
		o.line("\t%s;\n\tgs_unlock();\n}", call)
	} else {
		o.line("\t%s = %s;\n\tgs_unlock();\n\treturn result;\n}", declare(r.result, "result"), call)
	}
}
