package glrun

import (
	"slices"
	"strings"
)

// environment is a list of variables, each as NAME=value.
type environment []string

// steerToolkits has toolkits ask for OpenGL ES on EGL, unless the user has chosen otherwise. It leaves GLX as it is, so
// that a program that calls GLX itself runs on the system's driver.
func (e *environment) steerToolkits() {
	e.addOption("GDK_DEBUG", "gl-egl", "gl-glx")
	e.addOption("GDK_DEBUG", "gl-gles", "gl-glx", "gl-legacy", "gl-prefer-gl")
	e.setDefault("QT_XCB_GL_INTEGRATION", "xcb_egl")
	e.setDefault("SDL_VIDEO_X11_FORCE_EGL", "1")
	e.setDefault("SDL_RENDER_DRIVER", "opengles2")
}

func (e environment) get(name string) string {
	for _, entry := range e {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

func (e *environment) set(name, value string) {
	others := slices.DeleteFunc(*e, func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
	*e = append(others, name+"="+value)
}

func (e *environment) setDefault(name, value string) {
	if e.get(name) == "" {
		e.set(name, value)
	}
}

// addOption appends to one of GTK's lists, unless that has the option or a contrary one. After "all", a name means the
// opposite, so such a list is left alone too.
func (e *environment) addOption(name, option string, contrary ...string) {
	list := e.get(name)
	given := strings.FieldsFunc(strings.ToLower(list), func(r rune) bool { return strings.ContainsRune(":;, \t", r) })
	if slices.ContainsFunc(given, func(word string) bool { return word == option || word == "all" || slices.Contains(contrary, word) }) {
		return
	}
	e.set(name, strings.TrimPrefix(list+","+option, ","))
}
