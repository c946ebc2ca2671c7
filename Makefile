# make demo   16 real client processes, three ways, and what each way costs
# make quick  vet and most tests of the core module, without the race detector, for everyday use
# make test   lint and all tests
# make bench  gpusrv beside its peers, as ratios, with BENCHFLAGS; the figures also go to bin/bench.json
# make bench-targets  the speed and memory of single features
# make bench-apps  Fyne programs in real windows, stock beside gpusrv; screenshots go to bin/_artifacts
# make soak   64 applications that are stopped and killed, with their server, for DURATION, from SEED
# make fuzz   each fuzz target, for FUZZTIME
# make docs   docs/commands.md and the table of requests, from the code
# make api    records what RELEASE promises: flags and JSON
# make package         a .deb and a tarball, in dist/
# make verify-package  those, go install and go get, each tried outside the checkout

BUILD_PACKAGES := gcc libc6-dev pkg-config make libegl-dev libgl-dev libopengl-dev libegl-mesa0 libgl1-mesa-dri \
                  libx11-dev libxcb1-dev libxcursor-dev libxrandr-dev libxinerama-dev libxi-dev libxxf86vm-dev \
                  libx11-xcb-dev libxcb-shm0-dev libxcb-present-dev libwayland-dev libwayland-egl-backend-dev libgles-dev libglvnd-core-dev
DEMO_PACKAGES  := adwaita-icon-theme fonts-dejavu-core
FONT_PACKAGES  := fonts-dejavu-core fonts-noto-color-emoji fonts-wqy-microhei
# Stock Fyne builds with BUILD_PACKAGES, and draws through GLX.
APPS_PACKAGES  := libgl1 libglx-mesa0 xvfb xdotool openbox x11-utils
# Gio compiles its Vulkan back end, though the benchmark does not use it.
GIO_PACKAGES   := libvulkan-dev libwayland-dev libgles2
PEER_PACKAGES  := $(GIO_PACKAGES) xvfb x11-apps virgl-server
GL_PROGRAMS    := gtk-4-examples qml-qt6 qml6-module-qtquick qml6-module-qtquick-window qml6-module-qtqml-workerscript qt6-qpa-plugins \
                  qt6-wayland mpv weston
TEST_PACKAGES  := imagemagick webp libharfbuzz-bin $(FONT_PACKAGES) fonts-lohit-deva fonts-tlwg-loma-otf fonts-inter-variable \
                  adwaita-icon-theme librsvg2-bin $(APPS_PACKAGES) xclip x11-xkb-utils assimp-testmodels \
                  systemd desktop-file-utils dbus-daemon khronos-api $(PEER_PACKAGES) $(GL_PROGRAMS)
DURATION       := 10m
SEED           := 1

# Through the shell, since make itself looks for programs on its original PATH.
SHELL := /bin/bash
export PATH := $(CURDIR)/.tools/go/bin:$(PATH)

# cgo learns whether a C name is a type by compiling `name *__cgo_undefined__2;`. For each name that is not, gcc searches all
# identifiers for a spelling to suggest, which for go-gl takes longer than the rest of the build. A declared name gives cgo
# the same answer with no search.
FAST_CGO := -D__cgo_undefined__2=__builtin_trap

.PHONY: build demo quick test lint bench bench-targets bench-apps soak fuzz docs api package verify-package tools clean
.NOTPARALLEL:

build: tools
	CGO_ENABLED=1 CGO_CFLAGS="$$(go env CGO_CFLAGS) $(FAST_CGO)" go build -o bin/ ./cmd/gpusrv
	CGO_ENABLED=0 go build -o bin/ ./cmd/demo-client
	@$(MAKE) --no-print-directory -C libgl OUT=$(CURDIR)/bin

demo: build
	@scripts/install-packages $(DEMO_PACKAGES)
	bin/gpusrv compare --apps 16 --report bin/compare.html

quick test lint:
	@$(MAKE) --no-print-directory -j4 -f scripts/checks.mk $@ FAST_CGO='$(FAST_CGO)' \
		BUILD_PACKAGES='$(BUILD_PACKAGES) $(GIO_PACKAGES)' TEST_PACKAGES='$(TEST_PACKAGES)'

bench: build
	@scripts/install-packages $(DEMO_PACKAGES) $(FONT_PACKAGES) $(PEER_PACKAGES)
	go -C bench build -o ../bin/ .
	bin/bench --json bin/bench.json $(BENCHFLAGS)

bench-targets: build
	@scripts/install-packages $(DEMO_PACKAGES) $(FONT_PACKAGES) $(APPS_PACKAGES) gtk-4-examples supertux glmark2-es2-x11
	GPUSRV_TEST_BIN=$(CURDIR)/bin go -C bench test -run '^$$' -bench . -benchtime 1x -timeout 60m ./targets
	GPUSRV_TEST_BIN=$(CURDIR)/bin go test -run '^$$' -bench . -benchtime 1x -timeout 30m ./internal/tools/compare
	go test -run '^$$' -bench TimeFollowsLength -benchtime 1x ./internal/media/text
	go test -run '^$$' -bench ReadingAGLFrameBack ./server

bench-apps: build
	@scripts/install-packages $(APPS_PACKAGES)
	GPUSRV_TEST_BIN=$(CURDIR)/bin go -C adapters/gpufyne test -v -run '^$$' -bench . -benchtime 1x -timeout 60m \
		-artifacts -outputdir $(CURDIR)/bin ./internal/apps

FUZZTIME ?= 30s

fuzz: tools
	@scripts/install-packages $(TEST_PACKAGES)
	@set -e; grep -ro --exclude-dir=.tools --include='*_test.go' '^func Fuzz\w*' . | sed 's|/[^/]*:func||' | sort | while read -r package target; do \
		echo "$$package $$target"; go test $$package -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 1x; \
	done

soak: build
	@scripts/install-packages $(DEMO_PACKAGES)
	GPUSRV_TEST_BIN=$(CURDIR)/bin go test -count 1 -timeout 0 -v ./internal/test/soak -clients 64 -duration $(DURATION) -seed $(SEED)

docs: tools
	GPUSRV_UPDATE=1 go test -p 1 -count 1 -run '^TestReference$$' ./cmd/... ./protocol/wire

api: export GPUSRV_RELEASE = $(RELEASE)
api: tools
	@test -n '$(RELEASE)' || { echo 'Name the release, as in: make api RELEASE=v2' >&2; exit 2; }
	@test ! -e api/$(RELEASE) -o '$(UNRELEASED)' = 1 || \
		{ echo '$(RELEASE) is recorded. Name the next release, or add UNRELEASED=1 if this one is not out yet.' >&2; exit 2; }
	rm -f 'api/$(RELEASE)'/*.txt
	go test -count 1 -run '^TestAPI$$' ./cmd/...

package: tools
	@scripts/install-packages dpkg-dev git
	scripts/package

verify-package: package
	@scripts/install-packages $(DEMO_PACKAGES) debootstrap file
	scripts/verify-package

tools:
	@scripts/install-packages $(BUILD_PACKAGES)
	@scripts/install-go

clean:
	rm -rf bin dist .tools
