# Builds the OpenGL library, and the file that names it to libglvnd, in OUT.
#
# make        the library
# make check  the library and its test program with the sanitizers, for internal/test/opengl to run
# make lint   clang-tidy

OUT      ?= ../bin
CFLAGS   ?= -O2 -g
SOURCES  := $(wildcard *.c generated/*.c)
HEADERS  := $(wildcard *.h generated/*.h)
TESTS    := $(wildcard test/*.c ../internal/test/*/testdata/*.c ../bench/targets/testdata/*.c)
PACKAGES := xcb xcb-shm xcb-present x11-xcb wayland-client
LANGUAGE := -std=c11 -D_GNU_SOURCE -DEGL_NO_X11 -I. -Wall -Wextra $(shell pkg-config --cflags $(PACKAGES) wayland-egl-backend)
LIBRARY  := $(abspath $(OUT))/libEGL_gpusrv.so.0
# The tests call some of the library's own functions.
VISIBILITY := -fvisibility=hidden

.PHONY: library check lint

library: $(LIBRARY) $(OUT)/gpusrv_egl.json

# A program may unload libEGL, and fork afterwards.
$(LIBRARY): $(SOURCES) $(HEADERS) Makefile
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(CFLAGS) $(VISIBILITY) -fPIC -shared -pthread $(LDFLAGS) -Wl,-soname,$(@F),-z,nodelete,-z,defs -o $@ $(SOURCES) \
		-Wl,--as-needed $(shell pkg-config --libs $(PACKAGES))

$(OUT)/gpusrv_egl.json: $(LIBRARY)
	printf '{"file_format_version": "1.0.0", "ICD": {"library_path": "%s"}}\n' '$(LIBRARY)' >$@

check: CFLAGS = -Og -g -Werror -fsanitize=address,undefined -fno-sanitize-recover=all
check: VISIBILITY =
check: library $(OUT)/libgl-test

$(OUT)/libgl-test: $(wildcard test/*) $(LIBRARY)
	$(CC) $(LANGUAGE) $(CFLAGS) -pthread -rdynamic -o $@ test/*.c $(LIBRARY) -Wl,-rpath,$(dir $(LIBRARY)) -lEGL -lGLESv2

# Tests multiply small constants, and do not check what they print.
lint:
	clang-tidy --quiet $(SOURCES) -- $(LANGUAGE) -Werror
	clang-tidy --quiet --config-file=.clang-tidy --checks=-bugprone-implicit-widening-of-multiplication-result,-cert-err33-c $(TESTS) -- $(LANGUAGE) -Werror
