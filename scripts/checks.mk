# The steps of `make quick`, `make test` and `make lint`, which the Makefile runs several at a time. Two go commands that
# compile the same package at the same moment both do the work, so a step depends on the steps whose builds it reuses.

MODULES         := . $(patsubst %/go.mod,%,$(wildcard adapters/*/go.mod bench/go.mod))
RELEASED        := b9731c3
APIDIFF_VERSION := v0.0.0-20261121134650-e1094eeca1b5
APIDIFF         := .tools/apidiff-$(APIDIFF_VERSION)/apidiff
LINT_VERSION    := v2.15.0
LINT            := .tools/golangci-lint-$(LINT_VERSION)/golangci-lint
WORKSPACE       := $(CURDIR)/.tools/go.work

# Every package is tested with the race detector but these, whose tests drive other processes or compute on one goroutine.
NO_RACE   := cmd/[^/]* internal/tools/compare internal/test/layout internal/test/manual internal/test/programs internal/media/decode internal/media/pixel \
             server/internal/compute.* server/internal/glsl adapters/gpufyne/internal/apps bench.*
# `make quick` leaves out these packages, whose tests start the commands, an X server, ImageMagick or a C compiler.
NOT_QUICK := cmd/gpusrv internal/test/e2e internal/test/opengl internal/test/glwindow internal/test/programs \
             internal/test/soak internal/test/xtest internal/desktop/x11 internal/media/decode

SHELL       := /bin/bash
.SHELLFLAGS := -o pipefail -c
# The C code is GLFW and wrappers of GL calls, and optimising it takes longer than it saves.
export CGO_CFLAGS      := -O0 $(FAST_CGO)
export GPUSRV_TEST_BIN := $(CURDIR)/bin
# The race detector would clear a large block's shadow memory by mapping it again, and the page faults take longer than a memset.
export GORACE          := clear_shadow_mmap_threshold=1073741824 atexit_sleep_ms=0
# The compiler and the linters trade memory for time. TEST restores the defaults, since some tests measure memory.
export GOGC            := 400
export GOMEMLIMIT      := 3GiB
TEST := test -vet=off -exec 'env -u GOGC -u GOMEMLIMIT' -timeout 30m

# $(call only,MODULE,FOLDERS) prints those of a module's packages with tests that match a pattern in FOLDERS, and
# $(call except,MODULE,FOLDERS) prints the others.
tested = go -C $(1) list -f '{{if or .TestGoFiles .XTestGoFiles}}{{.ImportPath}}{{end}}' ./...
only   = $(tested) | sed -n $(2:%=-e '\|^github.com/gpusrv/gpusrv/%$$|{p;d}')
except = $(tested) | sed $(2:%=-e '\|^github.com/gpusrv/gpusrv/%$$|d')

VET   := $(MODULES:%=vet/%)
RACE  := $(MODULES:%=race/%)
PLAIN := $(MODULES:%=plain/%)

.PHONY: quick test lint go build-packages lint-packages test-packages demo-client gpusrv libgl clang-tidy race-build golangci-lint check-api
.PHONY: $(VET) $(RACE) $(PLAIN)

# make starts steps in this order. The linter is compiled at a low priority, in the time that apt and the tests spend waiting.
test: $(LINT) test-packages $(RACE) $(PLAIN) lint
	go $(TEST) -count 1 -run Steady ./client # which the race detector would disturb

lint: $(VET) golangci-lint check-api clang-tidy
	go $(TEST) ./internal/test/layout

quick: vet/. test-packages
	@$(call except,.,$(NOT_QUICK)) | xargs go $(TEST) -p 4

# Each of these four may run apt, which allows one process at a time.
go:
	@scripts/install-go
build-packages: go
	@scripts/install-packages $(BUILD_PACKAGES)
lint-packages: build-packages
	@scripts/install-packages clang-tidy
test-packages: lint-packages
	@scripts/install-packages $(TEST_PACKAGES)

demo-client: go
	CGO_ENABLED=0 go build -o bin/ ./cmd/demo-client

gpusrv: demo-client build-packages libgl
	CGO_ENABLED=1 go build -o bin/ ./cmd/gpusrv

libgl: build-packages
	$(MAKE) -C libgl CFLAGS='-O2 -g -Werror'

clang-tidy: lint-packages
	nice $(MAKE) -C libgl lint

race-build: build-packages
	go build -race ./gpusrvtest ./internal/test/check

$(VET): vet/%: gpusrv
	go -C $* vet ./...
$(filter-out vet/.,$(VET)): vet/.

$(RACE): race/%: race-build gpusrv test-packages
	@$(call except,$*,$(NO_RACE)) | xargs -r go -C $* $(TEST) -count 1 -race -p 3

$(PLAIN): plain/%: vet/% test-packages
	@$(call only,$*,$(NO_RACE)) | xargs -r go -C $* $(TEST) -count 1

# In a workspace, the linter analyses the standard library and other shared dependencies once for all modules.
golangci-lint: $(LINT) $(VET)
	rm -f $(WORKSPACE)
	GOWORK=$(WORKSPACE) go work init $(MODULES)
	GOWORK=$(WORKSPACE) nice $(LINT) run $(MODULES:%=./%/...)

check-api: $(APIDIFF) $(VET)
	nice scripts/check-api $(APIDIFF) $(RELEASED)

# Most of golangci-lint is linters that we do not run, so only its slow analyses are optimised.
$(LINT): | demo-client
	GOBIN=$(CURDIR)/$(@D) CGO_ENABLED=0 nice go install -gcflags='github.com/...=-N -l -dwarf=false' -ldflags='-s -w' \
		github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

$(APIDIFF): | $(LINT)
	GOBIN=$(CURDIR)/$(@D) CGO_ENABLED=0 nice go install golang.org/x/exp/cmd/apidiff@$(APIDIFF_VERSION)
