// Package gles runs the OpenGL ES contexts of unmodified programs on the server's one real context.
//
// All of a virtual context's state is in Go, and its commands are judged there. The real context has only the storage of
// textures and buffers, and linked programs, which are content of package resources. A draw, a clear or a transfer sets
// what it needs of the rest, so other clients' work can run between any two commands.
//
// The table in package glstream says which method serves each command, and what dispatch has checked before. A method
// reports a GL error with require, which does not return, so it makes its checks before it changes anything.
//
// Only the GPU's thread may use this package, but for Session.Prepare.
package gles

import (
	"hash/maphash"
	"slices"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server/internal/glsl"
	"github.com/gpusrv/gpusrv/server/internal/sched"
)

// Host is what the OpenGL programs on one device have in common.
type Host struct {
	dev          gpu.Device
	scheduler    *sched.Scheduler
	meter        *sched.Meter
	translations translationCache

	// These are set up for the first session, so that a server with none pays nothing.
	info        gpu.Info
	limits      limits
	formats     formats
	language    *glsl.Target
	constants   map[string]int // GLSL's, where they differ from the driver's
	real        *realContext
	byteRate    sched.Rate
	pixelRate   sched.Rate
	variantSeed maphash.Seed
	// direct says that the device's memory is the CPU's, so pixels move without a buffer in between.
	direct bool
}

// NewHost may be called on any goroutine.
func NewHost(dev gpu.Device, scheduler *sched.Scheduler) *Host {
	return &Host{dev: dev, scheduler: scheduler, meter: scheduler.Meter()}
}

func (h *Host) setUp() error {
	if h.real != nil {
		return nil
	}
	h.info = h.dev.Info()
	for _, needed := range []string{"GL_ARB_clear_texture", "GL_ARB_cull_distance", "GL_ARB_get_texture_sub_image"} {
		if !slices.Contains(h.info.Extensions, needed) {
			return wire.Errorf(protocol.CodeUnsupported, "%s lacks %s, which OpenGL programs need", h.info.Renderer, needed)
		}
	}
	h.direct = h.info.Software && slices.Contains(h.info.Extensions, "GL_MESA_pack_invert")
	h.formats = newFormats(h.info.Extensions)
	h.limits = queryLimits(h.info, h.formats)
	h.constants = h.limits.shaderConstants()
	h.language = glsl.NewESTarget(h.info, h.constants)
	h.byteRate, h.pixelRate = sched.NewRate(1), sched.PixelRate(h.info.Software)
	h.real, h.variantSeed = newRealContext(), maphash.MakeSeed()
	return nil
}

// EmptyCaches forgets the translations of shaders.
func (h *Host) EmptyCaches() { h.translations.clear() }
