package main

import (
	"encoding/xml"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
)

// registry is what the generator needs of gl.xml.
type registry struct {
	Enums []struct {
		Name  string `xml:"name,attr"`
		Value string `xml:"value,attr"`
	} `xml:"enums>enum"`
	Commands []struct {
		Proto  declaration   `xml:"proto"`
		Params []declaration `xml:"param"`
	} `xml:"commands>command"`
	Features   []feature `xml:"feature"`
	Extensions []feature `xml:"extensions>extension"`
}

type declaration struct {
	Markup string `xml:",innerxml"`
	Name   string `xml:"name"`
	Length string `xml:"len,attr"`
}

// feature is a version of an API, or an extension.
type feature struct {
	Name     string `xml:"name,attr"`
	API      string `xml:"api,attr"`
	Number   string `xml:"number,attr"`
	Requires []struct {
		API   string `xml:"api,attr"`
		Items []struct {
			Name string `xml:"name,attr"`
		} `xml:",any"`
	} `xml:"require"`
}

func readRegistry(path string) (*registry, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%w: install Debian's khronos-api", err)
	}
	r := new(registry)
	return r, xml.Unmarshal(text, r)
}

// required returns the names of the commands and enums in a version of an API with some extensions.
func (r *registry) required(api, version string, extensions []string) (names []string, err error) {
	features := slices.DeleteFunc(slices.Clone(r.Features), func(f feature) bool { return f.API != api || f.Number > version })
	for _, name := range extensions {
		i := slices.IndexFunc(r.Extensions, func(f feature) bool { return f.Name == name })
		if i < 0 {
			return nil, fmt.Errorf("gl.xml has no extension %s", name)
		}
		features = append(features, r.Extensions[i])
	}
	for _, f := range features {
		for _, block := range f.Requires {
			for _, item := range block.Items {
				if block.API == "" || block.API == api {
					names = append(names, item.Name)
				}
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

func (r *registry) value(name string) string {
	for _, e := range r.Enums {
		if e.Name == name {
			return e.Value
		}
	}
	return ""
}

// signature returns the C type of a command's result, and its parameters.
func (r *registry) signature(name string) (result string, params []parameter, err error) {
	for _, c := range r.Commands {
		if c.Proto.Name != name {
			continue
		}
		for _, p := range c.Params {
			params = append(params, p.parameter())
		}
		return c.Proto.parameter().ctype, params, nil
	}
	return "", nil, fmt.Errorf("gl.xml has no command %s", name)
}

func (d declaration) parameter() parameter {
	p := parseParameter(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(d.Markup, ""))
	if !strings.HasPrefix(d.Length, "COMPSIZE") {
		p.length = d.Length
	}
	return p
}
