package cli

import "runtime/debug"

// version is what the Go toolchain recorded: the tag or the commit of the clone or the
// module that was built, or "(devel)" if the source had no history.
func version(info *debug.BuildInfo) string {
	text := info.Main.Version + ", built with " + info.GoVersion
	for _, s := range info.Settings {
		if s.Key == "-tags" {
			text += " and the tags " + s.Value
		}
	}
	return text
}
