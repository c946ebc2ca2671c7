// Code generated from protocol/glstream/calls.txt. DO NOT EDIT.

package gles

import (
	"math"

	"github.com/gpusrv/gpusrv/protocol/glstream"
	"github.com/gpusrv/gpusrv/protocol/shm"
)

// dispatch makes the table's checks of a command, and calls its method.
func (s *Session) dispatch(command *glstream.Command) {
	switch a := command.Args; command.Op {
	case glstream.OpCreateContext:
		s.createContext(a[0], a[1], a[2] != 0, a[3] != 0)
	case glstream.OpDestroyContext:
		s.destroyContext(a[0])
	case glstream.OpUseContext:
		s.useContext(a[0])
	case glstream.OpBindSurfaces:
		c := s.context()
		c.bindSurfaces(a[0], a[1])
	case glstream.OpDefineSurface:
		s.defineSurface(a[0], int(int32(a[1])), int(int32(a[2])), a[3], a[4], int(int32(a[5])))
	case glstream.OpDestroySurface:
		s.destroySurface(a[0])
	case glstream.OpReadSurface:
		s.readSurface(a[0], int(int32(a[1])), int(int32(a[2])), int(int32(a[3])), int(int32(a[4])), a[5], int(uint64(a[6])|uint64(a[7])<<32), int(int32(a[8])), a[9])
	case glstream.OpDetachMemory:
		s.detachMemory(a[0])
	case glstream.OpFence:
		s.fence(a[0])
	case glstream.OpMoreResult:
		s.moreResult()
	case glstream.OpCreateEGLImage:
		c := s.context()
		s.result.reset()
		s.result.integers(int(c.createEGLImage(a[0], a[1], a[2], int(int32(a[3])), int(int32(a[4])))))
	case glstream.OpDestroyEGLImage:
		s.destroyEGLImage(a[0])
	case glstream.OpAdoptEGLImage:
		c := s.context()
		c.adoptEGLImage(a[0], a[1])
	case glstream.OpRaise:
		c := s.context()
		require(enumError(a[0]) != 0, invalidEnum)
		c.raise(a[0])
	case glstream.OpGetError:
		c := s.context()
		s.result.reset()
		s.result.integers(int(c.getError()))
	case glstream.OpGenName:
		c := s.context()
		c.genName(a[0], a[1])
	case glstream.OpDeleteName:
		c := s.context()
		c.deleteName(a[0], a[1])
	case glstream.OpIsName:
		c := s.context()
		s.result.reset()
		s.result.booleans(c.isName(a[0], a[1]))
	case glstream.OpSetEnabled:
		c := s.context()
		require(enumCapability(a[0]) != 0, invalidEnum)
		c.setEnabled(a[0], a[1] != 0)
	case glstream.OpBlendColor:
		c := s.context()
		c.blendColor(math.Float32frombits(a[0]), math.Float32frombits(a[1]), math.Float32frombits(a[2]), math.Float32frombits(a[3]))
	case glstream.OpBlendEquationSeparate:
		c := s.context()
		require(enumBlendEquation(a[0]) != 0, invalidEnum)
		require(enumBlendEquation(a[1]) != 0, invalidEnum)
		c.blendEquationSeparate(a[0], a[1])
	case glstream.OpBlendFuncSeparate:
		c := s.context()
		require(enumBlendFactor(a[0]) != 0, invalidEnum)
		require(enumBlendFactor(a[1]) != 0, invalidEnum)
		require(enumBlendFactor(a[2]) != 0, invalidEnum)
		require(enumBlendFactor(a[3]) != 0, invalidEnum)
		c.blendFuncSeparate(a[0], a[1], a[2], a[3])
	case glstream.OpClearColor:
		c := s.context()
		c.clearColor(math.Float32frombits(a[0]), math.Float32frombits(a[1]), math.Float32frombits(a[2]), math.Float32frombits(a[3]))
	case glstream.OpClearDepthf:
		c := s.context()
		c.clearDepthf(math.Float32frombits(a[0]))
	case glstream.OpClearStencil:
		c := s.context()
		c.clearStencil(int(int32(a[0])))
	case glstream.OpColorMask:
		c := s.context()
		c.colorMask(a[0] != 0, a[1] != 0, a[2] != 0, a[3] != 0)
	case glstream.OpCullFace:
		c := s.context()
		require(enumFaces(a[0]) != 0, invalidEnum)
		c.cullFace(a[0])
	case glstream.OpDepthFunc:
		c := s.context()
		require(enumComparison(a[0]) != 0, invalidEnum)
		c.depthFunc(a[0])
	case glstream.OpDepthMask:
		c := s.context()
		c.depthMask(a[0] != 0)
	case glstream.OpDepthRangef:
		c := s.context()
		c.depthRangef(math.Float32frombits(a[0]), math.Float32frombits(a[1]))
	case glstream.OpFrontFace:
		c := s.context()
		require(enumWinding(a[0]) != 0, invalidEnum)
		c.frontFace(a[0])
	case glstream.OpHint:
		c := s.context()
		require(enumHint(a[0]) != 0, invalidEnum)
		require(enumHintMode(a[1]) != 0, invalidEnum)
		c.hint(a[0], a[1])
	case glstream.OpLineWidth:
		c := s.context()
		require(math.Float32frombits(a[0]) > 0, invalidValue)
		c.lineWidth(math.Float32frombits(a[0]))
	case glstream.OpPolygonOffset:
		c := s.context()
		c.polygonOffset(math.Float32frombits(a[0]), math.Float32frombits(a[1]))
	case glstream.OpSampleCoverage:
		c := s.context()
		c.sampleCoverage(math.Float32frombits(a[0]), a[1] != 0)
	case glstream.OpScissor:
		c := s.context()
		require(int(int32(a[2])) >= 0 && int(int32(a[3])) >= 0, invalidValue)
		c.scissor(int(int32(a[0])), int(int32(a[1])), int(int32(a[2])), int(int32(a[3])))
	case glstream.OpStencilFuncSeparate:
		c := s.context()
		require(enumFaces(a[0]) != 0, invalidEnum)
		require(enumComparison(a[1]) != 0, invalidEnum)
		c.stencilFuncSeparate(a[0], a[1], int(int32(a[2])), a[3])
	case glstream.OpStencilMaskSeparate:
		c := s.context()
		require(enumFaces(a[0]) != 0, invalidEnum)
		c.stencilMaskSeparate(a[0], a[1])
	case glstream.OpStencilOpSeparate:
		c := s.context()
		require(enumFaces(a[0]) != 0, invalidEnum)
		require(enumStencilOp(a[1]) != 0, invalidEnum)
		require(enumStencilOp(a[2]) != 0, invalidEnum)
		require(enumStencilOp(a[3]) != 0, invalidEnum)
		c.stencilOpSeparate(a[0], a[1], a[2], a[3])
	case glstream.OpViewport:
		c := s.context()
		require(int(int32(a[2])) >= 0 && int(int32(a[3])) >= 0, invalidValue)
		c.viewport(int(int32(a[0])), int(int32(a[1])), int(int32(a[2])), int(int32(a[3])))
	case glstream.OpGetBooleanv:
		c := s.context()
		s.result.reset()
		c.getBooleanv(a[0])
	case glstream.OpGetFloatv:
		c := s.context()
		s.result.reset()
		c.getFloatv(a[0])
	case glstream.OpGetIntegerv:
		c := s.context()
		s.result.reset()
		c.getIntegerv(a[0])
	case glstream.OpGetInteger64v:
		c := s.context()
		s.result.reset()
		c.getInteger64v(a[0])
	case glstream.OpGetIntegeriv:
		c := s.context()
		s.result.reset()
		c.getIntegeriv(a[0], a[1])
	case glstream.OpGetInteger64iv:
		c := s.context()
		s.result.reset()
		c.getInteger64iv(a[0], a[1])
	case glstream.OpDefineBuffer:
		c := s.context()
		require(enumBufferTarget(a[0]) != 0, invalidEnum)
		require(enumUsage(a[3]) != 0, invalidEnum)
		require(int(uint64(a[1])|uint64(a[2])<<32) >= 0, invalidValue)
		c.defineBuffer(a[0], int(uint64(a[1])|uint64(a[2])<<32), a[3], a[4] != 0)
	case glstream.OpCheckBufferRange:
		c := s.context()
		require(enumBufferTarget(a[0]) != 0, invalidEnum)
		require(int(uint64(a[1])|uint64(a[2])<<32) >= 0 && int(uint64(a[3])|uint64(a[4])<<32) >= 0, invalidValue)
		c.checkBufferRange(a[0], int(uint64(a[1])|uint64(a[2])<<32), int(uint64(a[3])|uint64(a[4])<<32))
	case glstream.OpWriteBufferData:
		c := s.context()
		require(enumBufferTarget(a[0]) != 0, invalidEnum)
		c.writeBufferData(a[0], int(uint64(a[1])|uint64(a[2])<<32), command.Data)
	case glstream.OpReadBufferData:
		c := s.context()
		s.result.reset()
		require(enumBufferTarget(a[0]) != 0, invalidEnum)
		c.readBufferData(a[0], int(uint64(a[1])|uint64(a[2])<<32), int(int32(a[3])))
	case glstream.OpBindIndexed:
		c := s.context()
		require(enumIndexedTarget(a[0]) != 0, invalidEnum)
		c.bindIndexed(a[0], a[1], a[2], a[3] != 0, int(uint64(a[4])|uint64(a[5])<<32), int(uint64(a[6])|uint64(a[7])<<32))
	case glstream.OpBindBuffer:
		c := s.context()
		require(enumBufferTarget(a[0]) != 0, invalidEnum)
		c.bindBuffer(a[0], a[1])
	case glstream.OpCopyBufferSubData:
		c := s.context()
		require(enumBufferTarget(a[0]) != 0, invalidEnum)
		require(enumBufferTarget(a[1]) != 0, invalidEnum)
		require(int(uint64(a[2])|uint64(a[3])<<32) >= 0 && int(uint64(a[4])|uint64(a[5])<<32) >= 0 && int(uint64(a[6])|uint64(a[7])<<32) >= 0, invalidValue)
		c.copyBufferSubData(a[0], a[1], int(uint64(a[2])|uint64(a[3])<<32), int(uint64(a[4])|uint64(a[5])<<32), int(uint64(a[6])|uint64(a[7])<<32))
	case glstream.OpMapBufferRange:
		c := s.context()
		require(enumBufferTarget(a[0]) != 0, invalidEnum)
		require(int(uint64(a[1])|uint64(a[2])<<32) >= 0 && int(uint64(a[3])|uint64(a[4])<<32) >= 0, invalidValue)
		c.mapBufferRange(a[0], int(uint64(a[1])|uint64(a[2])<<32), int(uint64(a[3])|uint64(a[4])<<32), a[5])
	case glstream.OpFlushMappedBufferRange:
		c := s.context()
		require(enumBufferTarget(a[0]) != 0, invalidEnum)
		require(int(uint64(a[1])|uint64(a[2])<<32) >= 0 && int(uint64(a[3])|uint64(a[4])<<32) >= 0, invalidValue)
		c.flushMappedBufferRange(a[0], int(uint64(a[1])|uint64(a[2])<<32), int(uint64(a[3])|uint64(a[4])<<32))
	case glstream.OpUnmapBuffer:
		c := s.context()
		require(enumBufferTarget(a[0]) != 0, invalidEnum)
		c.unmapBuffer(a[0])
	case glstream.OpGetBufferParameteriv:
		c := s.context()
		s.result.reset()
		require(enumBufferTarget(a[0]) != 0, invalidEnum)
		c.getBufferParameteriv(a[0], a[1])
	case glstream.OpGetBufferParameteri64v:
		c := s.context()
		s.result.reset()
		require(enumBufferTarget(a[0]) != 0, invalidEnum)
		c.getBufferParameteri64v(a[0], a[1])
	case glstream.OpSetAttributeArray:
		c := s.context()
		require(enumAttributeType(a[2]) != 0, invalidEnum)
		require(a[0] < glstream.Attributes && int(int32(a[1])) >= 1 && int(int32(a[1])) <= 4 && int(int32(a[5])) >= 0 && int(int32(a[5])) <= glstream.AttributeStride, invalidValue)
		c.setAttributeArray(a[0], int(int32(a[1])), a[2], a[3] != 0, a[4] != 0, int(int32(a[5])), int(uint64(a[6])|uint64(a[7])<<32))
	case glstream.OpSetAttributeEnabled:
		c := s.context()
		require(a[0] < glstream.Attributes, invalidValue)
		c.setAttributeEnabled(a[0], a[1] != 0)
	case glstream.OpSetAttribute:
		c := s.context()
		require(enumCurrentType(a[1]) != 0, invalidEnum)
		require(a[0] < glstream.Attributes, invalidValue)
		c.setAttribute(a[0], a[1], shm.View[uint32](command.Data))
	case glstream.OpClientData:
		c := s.context()
		require(a[0] <= glstream.Attributes, invalidValue)
		c.clientData(a[0], int(uint64(a[1])|uint64(a[2])<<32), int(uint64(a[3])|uint64(a[4])<<32), command.Data)
	case glstream.OpIndexRange:
		c := s.context()
		s.result.reset()
		require(enumIndexType(a[1]) != 0, invalidEnum)
		c.indexRange(int(int32(a[0])), a[1], int(uint64(a[2])|uint64(a[3])<<32))
	case glstream.OpDrawVertices:
		c := s.context()
		require(enumPrimitive(a[0]) != 0, invalidEnum)
		require(int(int32(a[1])) >= 0 && int(int32(a[2])) >= 0 && int(int32(a[3])) >= 0, invalidValue)
		c.drawVertices(a[0], int(int32(a[1])), int(int32(a[2])), int(int32(a[3])))
	case glstream.OpDrawIndices:
		c := s.context()
		require(enumPrimitive(a[0]) != 0, invalidEnum)
		require(enumIndexType(a[2]) != 0, invalidEnum)
		require(int(int32(a[1])) >= 0 && int(int32(a[5])) >= 0, invalidValue)
		c.drawIndices(a[0], int(int32(a[1])), a[2], int(uint64(a[3])|uint64(a[4])<<32), int(int32(a[5])))
	case glstream.OpBindVertexArray:
		c := s.context()
		c.bindVertexArray(a[0])
	case glstream.OpVertexAttribDivisor:
		c := s.context()
		require(a[0] < glstream.Attributes, invalidValue)
		c.vertexAttribDivisor(a[0], a[1])
	case glstream.OpGetVertexAttribfv:
		c := s.context()
		s.result.reset()
		require(a[0] < glstream.Attributes, invalidValue)
		c.getVertexAttribfv(a[0], a[1])
	case glstream.OpGetVertexAttribiv:
		c := s.context()
		s.result.reset()
		require(a[0] < glstream.Attributes, invalidValue)
		c.getVertexAttribiv(a[0], a[1])
	case glstream.OpGetVertexAttribIiv:
		c := s.context()
		s.result.reset()
		require(a[0] < glstream.Attributes, invalidValue)
		c.getVertexAttribIiv(a[0], a[1])
	case glstream.OpBindTransformFeedback:
		c := s.context()
		require(enumFeedbackTarget(a[0]) != 0, invalidEnum)
		c.bindTransformFeedback(a[0], a[1])
	case glstream.OpBeginTransformFeedback:
		c := s.context()
		require(enumFeedbackPrimitive(a[0]) != 0, invalidEnum)
		c.beginTransformFeedback(a[0])
	case glstream.OpPauseTransformFeedback:
		c := s.context()
		c.pauseTransformFeedback()
	case glstream.OpResumeTransformFeedback:
		c := s.context()
		c.resumeTransformFeedback()
	case glstream.OpEndTransformFeedback:
		c := s.context()
		c.endTransformFeedback()
	case glstream.OpBeginQuery:
		c := s.context()
		require(enumQueryTarget(a[0]) != 0, invalidEnum)
		c.beginQuery(a[0], a[1])
	case glstream.OpEndQuery:
		c := s.context()
		require(enumQueryTarget(a[0]) != 0, invalidEnum)
		c.endQuery(a[0])
	case glstream.OpGetQueryiv:
		c := s.context()
		s.result.reset()
		require(enumQueryTarget(a[0]) != 0, invalidEnum)
		c.getQueryiv(a[0], a[1])
	case glstream.OpGetQueryObjectuiv:
		c := s.context()
		s.result.reset()
		c.getQueryObjectuiv(a[0], a[1])
	case glstream.OpDefineImage:
		c := s.context()
		c.defineImage(int(int32(a[0])), a[1], int(int32(a[2])), a[3], int(int32(a[4])), int(int32(a[5])), int(int32(a[6])), int(int32(a[7])), a[8], a[9], int(uint64(a[10])|uint64(a[11])<<32))
	case glstream.OpUpdateImage:
		c := s.context()
		c.updateImage(int(int32(a[0])), a[1], int(int32(a[2])), int(int32(a[3])), int(int32(a[4])), int(int32(a[5])), int(int32(a[6])), int(int32(a[7])), int(int32(a[8])), a[9], a[10], int(uint64(a[11])|uint64(a[12])<<32))
	case glstream.OpDefineCompressed:
		c := s.context()
		require(enumCompressedFormat(a[3]) != 0, invalidEnum)
		c.defineCompressed(int(int32(a[0])), a[1], int(int32(a[2])), a[3], int(int32(a[4])), int(int32(a[5])), int(int32(a[6])), int(int32(a[7])), int(int32(a[8])), int(uint64(a[9])|uint64(a[10])<<32))
	case glstream.OpUpdateCompressed:
		c := s.context()
		require(enumCompressedFormat(a[9]) != 0, invalidEnum)
		c.updateCompressed(int(int32(a[0])), a[1], int(int32(a[2])), int(int32(a[3])), int(int32(a[4])), int(int32(a[5])), int(int32(a[6])), int(int32(a[7])), int(int32(a[8])), a[9], int(int32(a[10])), int(uint64(a[11])|uint64(a[12])<<32))
	case glstream.OpWritePixels:
		c := s.context()
		c.writePixels(a[0], int(int32(a[1])), int(int32(a[2])), int(int32(a[3])), int(int32(a[4])), int(int32(a[5])), int(int32(a[6])), a[7], a[8], command.Data)
	case glstream.OpDefineStorage:
		c := s.context()
		require(enumTextureTarget(a[1]) != 0, invalidEnum)
		c.defineStorage(int(int32(a[0])), a[1], int(int32(a[2])), a[3], int(int32(a[4])), int(int32(a[5])), int(int32(a[6])))
	case glstream.OpCopyToImage:
		c := s.context()
		c.copyToImage(int(int32(a[0])), a[1], int(int32(a[2])), int(int32(a[3])), int(int32(a[4])), int(int32(a[5])), int(int32(a[6])), int(int32(a[7])), int(int32(a[8])), int(int32(a[9])))
	case glstream.OpPixelStorei:
		c := s.context()
		require(enumPixelStore(a[0]) != 0, invalidEnum)
		require(int(int32(a[1])) >= 0, invalidValue)
		c.pixelStorei(a[0], int(int32(a[1])))
	case glstream.OpActiveTexture:
		c := s.context()
		c.activeTexture(a[0])
	case glstream.OpBindTexture:
		c := s.context()
		require(enumTextureTarget(a[0]) != 0, invalidEnum)
		c.bindTexture(a[0], a[1])
	case glstream.OpCopyTexImage2D:
		c := s.context()
		c.copyTexImage2D(a[0], int(int32(a[1])), a[2], int(int32(a[3])), int(int32(a[4])), int(int32(a[5])), int(int32(a[6])), int(int32(a[7])))
	case glstream.OpGenerateMipmap:
		c := s.context()
		require(enumTextureTarget(a[0]) != 0, invalidEnum)
		c.generateMipmap(a[0])
	case glstream.OpTexParameterf:
		c := s.context()
		require(enumTextureTarget(a[0]) != 0, invalidEnum)
		c.texParameterf(a[0], a[1], math.Float32frombits(a[2]))
	case glstream.OpTexParameteri:
		c := s.context()
		require(enumTextureTarget(a[0]) != 0, invalidEnum)
		c.texParameteri(a[0], a[1], int(int32(a[2])))
	case glstream.OpGetTexParameterfv:
		c := s.context()
		s.result.reset()
		require(enumTextureTarget(a[0]) != 0, invalidEnum)
		c.getTexParameterfv(a[0], a[1])
	case glstream.OpGetTexParameteriv:
		c := s.context()
		s.result.reset()
		require(enumTextureTarget(a[0]) != 0, invalidEnum)
		c.getTexParameteriv(a[0], a[1])
	case glstream.OpBindSampler:
		c := s.context()
		require(a[0] < glstream.TextureUnits, invalidValue)
		c.bindSampler(a[0], a[1])
	case glstream.OpSamplerParameterf:
		c := s.context()
		c.samplerParameterf(a[0], a[1], math.Float32frombits(a[2]))
	case glstream.OpSamplerParameteri:
		c := s.context()
		c.samplerParameteri(a[0], a[1], int(int32(a[2])))
	case glstream.OpGetSamplerParameterfv:
		c := s.context()
		s.result.reset()
		c.getSamplerParameterfv(a[0], a[1])
	case glstream.OpGetSamplerParameteriv:
		c := s.context()
		s.result.reset()
		c.getSamplerParameteriv(a[0], a[1])
	case glstream.OpClearBuffer:
		c := s.context()
		require(enumCurrentType(a[2]) != 0, invalidEnum)
		c.clearBuffer(a[0], int(int32(a[1])), a[2], shm.View[uint32](command.Data))
	case glstream.OpReadToBuffer:
		c := s.context()
		require(int(int32(a[2])) >= 0 && int(int32(a[3])) >= 0, invalidValue)
		c.readToBuffer(int(int32(a[0])), int(int32(a[1])), int(int32(a[2])), int(int32(a[3])), a[4], a[5], int(uint64(a[6])|uint64(a[7])<<32))
	case glstream.OpReadRows:
		c := s.context()
		s.result.reset()
		require(int(int32(a[2])) >= 0 && int(int32(a[3])) >= 0, invalidValue)
		c.readRows(int(int32(a[0])), int(int32(a[1])), int(int32(a[2])), int(int32(a[3])), a[4], a[5], a[6])
	case glstream.OpBindRenderbuffer:
		c := s.context()
		require(enumRenderbufferTarget(a[0]) != 0, invalidEnum)
		c.bindRenderbuffer(a[0], a[1])
	case glstream.OpRenderbufferStorageMultisample:
		c := s.context()
		require(enumRenderbufferTarget(a[0]) != 0, invalidEnum)
		require(int(int32(a[1])) >= 0 && int(int32(a[3])) >= 0 && int(int32(a[4])) >= 0, invalidValue)
		c.renderbufferStorageMultisample(a[0], int(int32(a[1])), a[2], int(int32(a[3])), int(int32(a[4])))
	case glstream.OpGetRenderbufferParameteriv:
		c := s.context()
		s.result.reset()
		require(enumRenderbufferTarget(a[0]) != 0, invalidEnum)
		c.getRenderbufferParameteriv(a[0], a[1])
	case glstream.OpGetInternalformativ:
		c := s.context()
		s.result.reset()
		require(enumRenderbufferTarget(a[0]) != 0, invalidEnum)
		require(int(int32(a[3])) >= 0, invalidValue)
		c.getInternalformativ(a[0], a[1], a[2], int(int32(a[3])))
	case glstream.OpBindFramebuffer:
		c := s.context()
		require(enumFramebufferTarget(a[0]) != 0, invalidEnum)
		c.bindFramebuffer(a[0], a[1])
	case glstream.OpFramebufferRenderbuffer:
		c := s.context()
		require(enumFramebufferTarget(a[0]) != 0, invalidEnum)
		require(enumRenderbufferTarget(a[2]) != 0, invalidEnum)
		c.framebufferRenderbuffer(a[0], a[1], a[2], a[3])
	case glstream.OpFramebufferTexture2D:
		c := s.context()
		require(enumFramebufferTarget(a[0]) != 0, invalidEnum)
		c.framebufferTexture2D(a[0], a[1], a[2], a[3], int(int32(a[4])))
	case glstream.OpFramebufferTextureLayer:
		c := s.context()
		require(enumFramebufferTarget(a[0]) != 0, invalidEnum)
		c.framebufferTextureLayer(a[0], a[1], a[2], int(int32(a[3])), int(int32(a[4])))
	case glstream.OpCheckFramebufferStatus:
		c := s.context()
		s.result.reset()
		require(enumFramebufferTarget(a[0]) != 0, invalidEnum)
		s.result.integers(int(c.checkFramebufferStatus(a[0])))
	case glstream.OpGetFramebufferAttachmentParameteriv:
		c := s.context()
		s.result.reset()
		require(enumFramebufferTarget(a[0]) != 0, invalidEnum)
		c.getFramebufferAttachmentParameteriv(a[0], a[1], a[2])
	case glstream.OpDrawBuffers:
		c := s.context()
		require(int(int32(a[0])) >= 0 && int(int32(a[0])) <= glstream.DrawBuffers, invalidValue)
		c.drawBuffers(int(int32(a[0])), shm.View[uint32](command.Data))
	case glstream.OpReadBuffer:
		c := s.context()
		c.readBuffer(a[0])
	case glstream.OpInvalidateSubFramebuffer:
		c := s.context()
		require(enumFramebufferTarget(a[0]) != 0, invalidEnum)
		require(int(int32(a[1])) >= 0 && int(int32(a[4])) >= 0 && int(int32(a[5])) >= 0, invalidValue)
		c.invalidateSubFramebuffer(a[0], int(int32(a[1])), shm.View[uint32](command.Data), int(int32(a[2])), int(int32(a[3])), int(int32(a[4])), int(int32(a[5])))
	case glstream.OpClear:
		c := s.context()
		c.clear(a[0])
	case glstream.OpClearBufferfi:
		c := s.context()
		c.clearBufferfi(a[0], int(int32(a[1])), math.Float32frombits(a[2]), int(int32(a[3])))
	case glstream.OpBlitFramebuffer:
		c := s.context()
		require(enumMagFilter(a[9]) != 0, invalidEnum)
		c.blitFramebuffer(int(int32(a[0])), int(int32(a[1])), int(int32(a[2])), int(int32(a[3])), int(int32(a[4])), int(int32(a[5])), int(int32(a[6])), int(int32(a[7])), a[8], a[9])
	case glstream.OpNewShaderOrProgram:
		c := s.context()
		c.newShaderOrProgram(a[0])
	case glstream.OpSourceText:
		s.sourceText(command.Data)
	case glstream.OpSetSource:
		c := s.context()
		c.setSource(a[0])
	case glstream.OpSetVaryings:
		c := s.context()
		require(enumFeedbackMode(a[1]) != 0, invalidEnum)
		c.setVaryings(a[0], a[1], command.Data)
	case glstream.OpDescribeProgram:
		c := s.context()
		s.result.reset()
		c.describeProgram(a[0])
	case glstream.OpCheckLinked:
		c := s.context()
		c.checkLinked(a[0])
	case glstream.OpUniformIndex:
		c := s.context()
		s.result.reset()
		s.result.integers(int(c.uniformIndex(a[0], string(command.Data))))
	case glstream.OpDeleteShader:
		c := s.context()
		c.deleteShader(a[0])
	case glstream.OpDeleteProgram:
		c := s.context()
		c.deleteProgram(a[0])
	case glstream.OpIsShader:
		c := s.context()
		s.result.reset()
		s.result.booleans(c.isShader(a[0]))
	case glstream.OpIsProgram:
		c := s.context()
		s.result.reset()
		s.result.booleans(c.isProgram(a[0]))
	case glstream.OpCompileShader:
		c := s.context()
		c.compileShader(a[0])
	case glstream.OpReleaseShaderCompiler:
		c := s.context()
		c.releaseShaderCompiler()
	case glstream.OpGetShaderiv:
		c := s.context()
		s.result.reset()
		c.getShaderiv(a[0], a[1])
	case glstream.OpGetShaderInfoLog:
		c := s.context()
		s.result.reset()
		require(int(int32(a[1])) >= 0, invalidValue)
		c.getShaderInfoLog(a[0], int(int32(a[1])))
	case glstream.OpGetShaderSource:
		c := s.context()
		s.result.reset()
		require(int(int32(a[1])) >= 0, invalidValue)
		c.getShaderSource(a[0], int(int32(a[1])))
	case glstream.OpGetShaderPrecisionFormat:
		c := s.context()
		s.result.reset()
		require(enumShaderType(a[0]) != 0, invalidEnum)
		require(enumPrecision(a[1]) != 0, invalidEnum)
		c.getShaderPrecisionFormat(a[0], a[1])
	case glstream.OpAttachShader:
		c := s.context()
		c.attachShader(a[0], a[1])
	case glstream.OpDetachShader:
		c := s.context()
		c.detachShader(a[0], a[1])
	case glstream.OpGetAttachedShaders:
		c := s.context()
		s.result.reset()
		require(int(int32(a[1])) >= 0, invalidValue)
		c.getAttachedShaders(a[0], int(int32(a[1])))
	case glstream.OpBindAttribLocation:
		c := s.context()
		require(a[1] < glstream.Attributes, invalidValue)
		c.bindAttribLocation(a[0], a[1], string(command.Data))
	case glstream.OpProgramParameteri:
		c := s.context()
		c.programParameteri(a[0], a[1], int(int32(a[2])))
	case glstream.OpLinkProgram:
		c := s.context()
		c.linkProgram(a[0])
	case glstream.OpValidateProgram:
		c := s.context()
		c.validateProgram(a[0])
	case glstream.OpUseProgram:
		c := s.context()
		c.useProgram(a[0])
	case glstream.OpGetProgramiv:
		c := s.context()
		s.result.reset()
		c.getProgramiv(a[0], a[1])
	case glstream.OpGetProgramInfoLog:
		c := s.context()
		s.result.reset()
		require(int(int32(a[1])) >= 0, invalidValue)
		c.getProgramInfoLog(a[0], int(int32(a[1])))
	case glstream.OpGetActiveAttrib:
		c := s.context()
		s.result.reset()
		require(int(int32(a[2])) >= 0, invalidValue)
		c.getActiveAttrib(a[0], a[1], int(int32(a[2])))
	case glstream.OpGetActiveUniform:
		c := s.context()
		s.result.reset()
		require(int(int32(a[2])) >= 0, invalidValue)
		c.getActiveUniform(a[0], a[1], int(int32(a[2])))
	case glstream.OpGetActiveUniformsiv:
		c := s.context()
		s.result.reset()
		require(int(int32(a[1])) >= 0, invalidValue)
		c.getActiveUniformsiv(a[0], int(int32(a[1])), shm.View[uint32](command.Data), a[2])
	case glstream.OpGetActiveUniformBlockiv:
		c := s.context()
		s.result.reset()
		c.getActiveUniformBlockiv(a[0], a[1], a[2])
	case glstream.OpGetActiveUniformBlockName:
		c := s.context()
		s.result.reset()
		require(int(int32(a[2])) >= 0, invalidValue)
		c.getActiveUniformBlockName(a[0], a[1], int(int32(a[2])))
	case glstream.OpGetTransformFeedbackVarying:
		c := s.context()
		s.result.reset()
		require(int(int32(a[2])) >= 0, invalidValue)
		c.getTransformFeedbackVarying(a[0], a[1], int(int32(a[2])))
	case glstream.OpGetFragDataLocation:
		c := s.context()
		s.result.reset()
		s.result.integers(int(c.getFragDataLocation(a[0], string(command.Data))))
	case glstream.OpUniformBlockBinding:
		c := s.context()
		require(a[2] < glstream.BlockBindings, invalidValue)
		c.uniformBlockBinding(a[0], a[1], a[2])
	case glstream.OpGetProgramBinary:
		c := s.context()
		s.result.reset()
		require(int(int32(a[1])) >= 0, invalidValue)
		c.getProgramBinary(a[0], int(int32(a[1])))
	case glstream.OpUniform:
		c := s.context()
		require(enumUniformType(a[1]) != 0, invalidEnum)
		require(int(int32(a[2])) >= 0, invalidValue)
		c.uniform(int(int32(a[0])), a[1], int(int32(a[2])), a[3] != 0, shm.View[uint32](command.Data))
	case glstream.OpGetUniform:
		c := s.context()
		s.result.reset()
		require(enumCurrentType(a[2]) != 0, invalidEnum)
		c.getUniform(a[0], int(int32(a[1])), a[2], int(int32(a[3])))
	}
}

func enumError(value uint32) int {
	switch value {
	case 0x0500: // GL_INVALID_ENUM
		return 1
	case 0x0501: // GL_INVALID_VALUE
		return 2
	case 0x0502: // GL_INVALID_OPERATION
		return 3
	case 0x0505: // GL_OUT_OF_MEMORY
		return 4
	}
	return 0
}

func enumCapability(value uint32) int {
	switch value {
	case 0x0BE2: // GL_BLEND
		return 1
	case 0x0B44: // GL_CULL_FACE
		return 2
	case 0x0B71: // GL_DEPTH_TEST
		return 3
	case 0x0BD0: // GL_DITHER
		return 4
	case 0x8037: // GL_POLYGON_OFFSET_FILL
		return 5
	case 0x8D69: // GL_PRIMITIVE_RESTART_FIXED_INDEX
		return 6
	case 0x8C89: // GL_RASTERIZER_DISCARD
		return 7
	case 0x809E: // GL_SAMPLE_ALPHA_TO_COVERAGE
		return 8
	case 0x80A0: // GL_SAMPLE_COVERAGE
		return 9
	case 0x0C11: // GL_SCISSOR_TEST
		return 10
	case 0x0B90: // GL_STENCIL_TEST
		return 11
	case 0x3000: // GL_CLIP_DISTANCE0_EXT
		return 12
	case 0x3001: // GL_CLIP_DISTANCE1_EXT
		return 13
	case 0x3002: // GL_CLIP_DISTANCE2_EXT
		return 14
	case 0x3003: // GL_CLIP_DISTANCE3_EXT
		return 15
	case 0x3004: // GL_CLIP_DISTANCE4_EXT
		return 16
	case 0x3005: // GL_CLIP_DISTANCE5_EXT
		return 17
	case 0x3006: // GL_CLIP_DISTANCE6_EXT
		return 18
	case 0x3007: // GL_CLIP_DISTANCE7_EXT
		return 19
	}
	return 0
}

func enumBlendEquation(value uint32) int {
	switch value {
	case 0x8006: // GL_FUNC_ADD
		return 1
	case 0x800A: // GL_FUNC_SUBTRACT
		return 2
	case 0x800B: // GL_FUNC_REVERSE_SUBTRACT
		return 3
	case 0x8007: // GL_MIN
		return 4
	case 0x8008: // GL_MAX
		return 5
	}
	return 0
}

func enumBlendFactor(value uint32) int {
	switch value {
	case 0: // GL_ZERO
		return 1
	case 1: // GL_ONE
		return 2
	case 0x0300: // GL_SRC_COLOR
		return 3
	case 0x0301: // GL_ONE_MINUS_SRC_COLOR
		return 4
	case 0x0306: // GL_DST_COLOR
		return 5
	case 0x0307: // GL_ONE_MINUS_DST_COLOR
		return 6
	case 0x0302: // GL_SRC_ALPHA
		return 7
	case 0x0303: // GL_ONE_MINUS_SRC_ALPHA
		return 8
	case 0x0304: // GL_DST_ALPHA
		return 9
	case 0x0305: // GL_ONE_MINUS_DST_ALPHA
		return 10
	case 0x8001: // GL_CONSTANT_COLOR
		return 11
	case 0x8002: // GL_ONE_MINUS_CONSTANT_COLOR
		return 12
	case 0x8003: // GL_CONSTANT_ALPHA
		return 13
	case 0x8004: // GL_ONE_MINUS_CONSTANT_ALPHA
		return 14
	case 0x0308: // GL_SRC_ALPHA_SATURATE
		return 15
	}
	return 0
}

func enumComparison(value uint32) int {
	switch value {
	case 0x0200: // GL_NEVER
		return 1
	case 0x0201: // GL_LESS
		return 2
	case 0x0202: // GL_EQUAL
		return 3
	case 0x0203: // GL_LEQUAL
		return 4
	case 0x0204: // GL_GREATER
		return 5
	case 0x0205: // GL_NOTEQUAL
		return 6
	case 0x0206: // GL_GEQUAL
		return 7
	case 0x0207: // GL_ALWAYS
		return 8
	}
	return 0
}

func enumStencilOp(value uint32) int {
	switch value {
	case 0x1E00: // GL_KEEP
		return 1
	case 0: // GL_ZERO
		return 2
	case 0x1E01: // GL_REPLACE
		return 3
	case 0x1E02: // GL_INCR
		return 4
	case 0x1E03: // GL_DECR
		return 5
	case 0x150A: // GL_INVERT
		return 6
	case 0x8507: // GL_INCR_WRAP
		return 7
	case 0x8508: // GL_DECR_WRAP
		return 8
	}
	return 0
}

func enumFaces(value uint32) int {
	switch value {
	case 0x0404: // GL_FRONT
		return 1
	case 0x0405: // GL_BACK
		return 2
	case 0x0408: // GL_FRONT_AND_BACK
		return 3
	}
	return 0
}

func enumWinding(value uint32) int {
	switch value {
	case 0x0900: // GL_CW
		return 1
	case 0x0901: // GL_CCW
		return 2
	}
	return 0
}

func enumHint(value uint32) int {
	switch value {
	case 0x8192: // GL_GENERATE_MIPMAP_HINT
		return 1
	case 0x8B8B: // GL_FRAGMENT_SHADER_DERIVATIVE_HINT
		return 2
	}
	return 0
}

func enumHintMode(value uint32) int {
	switch value {
	case 0x1101: // GL_FASTEST
		return 1
	case 0x1102: // GL_NICEST
		return 2
	case 0x1100: // GL_DONT_CARE
		return 3
	}
	return 0
}

func enumBlendState(value uint32) int {
	switch value {
	case 0x80C9: // GL_BLEND_SRC_RGB
		return 1
	case 0x80C8: // GL_BLEND_DST_RGB
		return 2
	case 0x80CB: // GL_BLEND_SRC_ALPHA
		return 3
	case 0x80CA: // GL_BLEND_DST_ALPHA
		return 4
	case 0x8009: // GL_BLEND_EQUATION_RGB
		return 5
	case 0x883D: // GL_BLEND_EQUATION_ALPHA
		return 6
	}
	return 0
}

func enumBufferTarget(value uint32) int {
	switch value {
	case 0x8892: // GL_ARRAY_BUFFER
		return 1
	case 0x8893: // GL_ELEMENT_ARRAY_BUFFER
		return 2
	case 0x8F36: // GL_COPY_READ_BUFFER
		return 3
	case 0x8F37: // GL_COPY_WRITE_BUFFER
		return 4
	case 0x88EB: // GL_PIXEL_PACK_BUFFER
		return 5
	case 0x88EC: // GL_PIXEL_UNPACK_BUFFER
		return 6
	case 0x8C8E: // GL_TRANSFORM_FEEDBACK_BUFFER
		return 7
	case 0x8A11: // GL_UNIFORM_BUFFER
		return 8
	}
	return 0
}

func enumBufferBinding(value uint32) int {
	switch value {
	case 0x8894: // GL_ARRAY_BUFFER_BINDING
		return 1
	case 0x8895: // GL_ELEMENT_ARRAY_BUFFER_BINDING
		return 2
	case 0x8F36: // GL_COPY_READ_BUFFER_BINDING
		return 3
	case 0x8F37: // GL_COPY_WRITE_BUFFER_BINDING
		return 4
	case 0x88ED: // GL_PIXEL_PACK_BUFFER_BINDING
		return 5
	case 0x88EF: // GL_PIXEL_UNPACK_BUFFER_BINDING
		return 6
	case 0x8C8F: // GL_TRANSFORM_FEEDBACK_BUFFER_BINDING
		return 7
	case 0x8A28: // GL_UNIFORM_BUFFER_BINDING
		return 8
	}
	return 0
}

func enumIndexedTarget(value uint32) int {
	switch value {
	case 0x8C8E: // GL_TRANSFORM_FEEDBACK_BUFFER
		return 1
	case 0x8A11: // GL_UNIFORM_BUFFER
		return 2
	}
	return 0
}

func enumUsage(value uint32) int {
	switch value {
	case 0x88E0: // GL_STREAM_DRAW
		return 1
	case 0x88E1: // GL_STREAM_READ
		return 2
	case 0x88E2: // GL_STREAM_COPY
		return 3
	case 0x88E4: // GL_STATIC_DRAW
		return 4
	case 0x88E5: // GL_STATIC_READ
		return 5
	case 0x88E6: // GL_STATIC_COPY
		return 6
	case 0x88E8: // GL_DYNAMIC_DRAW
		return 7
	case 0x88E9: // GL_DYNAMIC_READ
		return 8
	case 0x88EA: // GL_DYNAMIC_COPY
		return 9
	}
	return 0
}

func enumAttributeType(value uint32) int {
	switch value {
	case 0x1400: // GL_BYTE
		return 1
	case 0x1401: // GL_UNSIGNED_BYTE
		return 1
	case 0x1402: // GL_SHORT
		return 2
	case 0x1403: // GL_UNSIGNED_SHORT
		return 2
	case 0x1404: // GL_INT
		return 4
	case 0x1405: // GL_UNSIGNED_INT
		return 4
	case 0x140C: // GL_FIXED
		return 4
	case 0x1406: // GL_FLOAT
		return 4
	case 0x140B: // GL_HALF_FLOAT
		return 2
	case 0x8D61: // GL_HALF_FLOAT_OES
		return 2
	case 0x8D9F: // GL_INT_2_10_10_10_REV
		return 1
	case 0x8368: // GL_UNSIGNED_INT_2_10_10_10_REV
		return 1
	}
	return 0
}

func enumCurrentType(value uint32) int {
	switch value {
	case 0x1406: // GL_FLOAT
		return 1
	case 0x1404: // GL_INT
		return 2
	case 0x1405: // GL_UNSIGNED_INT
		return 3
	}
	return 0
}

func enumIndexType(value uint32) int {
	switch value {
	case 0x1401: // GL_UNSIGNED_BYTE
		return 1
	case 0x1403: // GL_UNSIGNED_SHORT
		return 2
	case 0x1405: // GL_UNSIGNED_INT
		return 4
	}
	return 0
}

func enumPrimitive(value uint32) int {
	switch value {
	case 0x0000: // GL_POINTS
		return 1
	case 0x0001: // GL_LINES
		return 2
	case 0x0002: // GL_LINE_LOOP
		return 3
	case 0x0003: // GL_LINE_STRIP
		return 4
	case 0x0004: // GL_TRIANGLES
		return 5
	case 0x0005: // GL_TRIANGLE_STRIP
		return 6
	case 0x0006: // GL_TRIANGLE_FAN
		return 7
	}
	return 0
}

func enumFeedbackTarget(value uint32) int {
	switch value {
	case 0x8E22: // GL_TRANSFORM_FEEDBACK
		return 1
	}
	return 0
}

func enumFeedbackPrimitive(value uint32) int {
	switch value {
	case 0x0000: // GL_POINTS
		return 1
	case 0x0001: // GL_LINES
		return 2
	case 0x0004: // GL_TRIANGLES
		return 3
	}
	return 0
}

func enumQueryTarget(value uint32) int {
	switch value {
	case 0x8C2F: // GL_ANY_SAMPLES_PASSED
		return 1
	case 0x8D6A: // GL_ANY_SAMPLES_PASSED_CONSERVATIVE
		return 1
	case 0x8C88: // GL_TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN
		return 2
	}
	return 0
}

func enumPixelStore(value uint32) int {
	switch value {
	case 0x0CF5: // GL_UNPACK_ALIGNMENT
		return 1
	case 0x0CF2: // GL_UNPACK_ROW_LENGTH
		return 2
	case 0x0CF4: // GL_UNPACK_SKIP_PIXELS
		return 3
	case 0x0CF3: // GL_UNPACK_SKIP_ROWS
		return 4
	case 0x806E: // GL_UNPACK_IMAGE_HEIGHT
		return 5
	case 0x806D: // GL_UNPACK_SKIP_IMAGES
		return 6
	case 0x0D05: // GL_PACK_ALIGNMENT
		return 7
	case 0x0D02: // GL_PACK_ROW_LENGTH
		return 8
	case 0x0D04: // GL_PACK_SKIP_PIXELS
		return 9
	case 0x0D03: // GL_PACK_SKIP_ROWS
		return 10
	}
	return 0
}

func enumPixelFormat(value uint32) int {
	switch value {
	case 0x1903: // GL_RED
		return 1
	case 0x8227: // GL_RG
		return 2
	case 0x1907: // GL_RGB
		return 3
	case 0x1908: // GL_RGBA
		return 4
	case 0x8D94: // GL_RED_INTEGER
		return 1
	case 0x8228: // GL_RG_INTEGER
		return 2
	case 0x8D98: // GL_RGB_INTEGER
		return 3
	case 0x8D99: // GL_RGBA_INTEGER
		return 4
	case 0x1906: // GL_ALPHA
		return 1
	case 0x1909: // GL_LUMINANCE
		return 1
	case 0x190A: // GL_LUMINANCE_ALPHA
		return 2
	case 0x80E1: // GL_BGRA_EXT
		return 4
	case 0x8C40: // GL_SRGB_EXT
		return 3
	case 0x8C42: // GL_SRGB_ALPHA_EXT
		return 4
	case 0x1902: // GL_DEPTH_COMPONENT
		return 1
	case 0x84F9: // GL_DEPTH_STENCIL
		return 2
	}
	return 0
}

func enumChannelType(value uint32) int {
	switch value {
	case 0x1401: // GL_UNSIGNED_BYTE
		return 1
	case 0x1400: // GL_BYTE
		return 1
	case 0x1403: // GL_UNSIGNED_SHORT
		return 2
	case 0x1402: // GL_SHORT
		return 2
	case 0x1405: // GL_UNSIGNED_INT
		return 4
	case 0x1404: // GL_INT
		return 4
	case 0x140B: // GL_HALF_FLOAT
		return 2
	case 0x8D61: // GL_HALF_FLOAT_OES
		return 2
	case 0x1406: // GL_FLOAT
		return 4
	}
	return 0
}

func enumPackedType(value uint32) int {
	switch value {
	case 0x8363: // GL_UNSIGNED_SHORT_5_6_5
		return 2
	case 0x8033: // GL_UNSIGNED_SHORT_4_4_4_4
		return 2
	case 0x8034: // GL_UNSIGNED_SHORT_5_5_5_1
		return 2
	case 0x8365: // GL_UNSIGNED_SHORT_4_4_4_4_REV_EXT
		return 2
	case 0x8366: // GL_UNSIGNED_SHORT_1_5_5_5_REV_EXT
		return 2
	case 0x8368: // GL_UNSIGNED_INT_2_10_10_10_REV
		return 4
	case 0x8C3B: // GL_UNSIGNED_INT_10F_11F_11F_REV
		return 4
	case 0x8C3E: // GL_UNSIGNED_INT_5_9_9_9_REV
		return 4
	case 0x84FA: // GL_UNSIGNED_INT_24_8
		return 4
	case 0x8DAD: // GL_FLOAT_32_UNSIGNED_INT_24_8_REV
		return 8
	}
	return 0
}

func enumCompressedFormat(value uint32) int {
	switch value {
	case 0x9270: // GL_COMPRESSED_R11_EAC
		return 40408
	case 0x9271: // GL_COMPRESSED_SIGNED_R11_EAC
		return 40408
	case 0x9272: // GL_COMPRESSED_RG11_EAC
		return 40416
	case 0x9273: // GL_COMPRESSED_SIGNED_RG11_EAC
		return 40416
	case 0x9274: // GL_COMPRESSED_RGB8_ETC2
		return 40408
	case 0x9275: // GL_COMPRESSED_SRGB8_ETC2
		return 40408
	case 0x9276: // GL_COMPRESSED_RGB8_PUNCHTHROUGH_ALPHA1_ETC2
		return 40408
	case 0x9277: // GL_COMPRESSED_SRGB8_PUNCHTHROUGH_ALPHA1_ETC2
		return 40408
	case 0x9278: // GL_COMPRESSED_RGBA8_ETC2_EAC
		return 40416
	case 0x9279: // GL_COMPRESSED_SRGB8_ALPHA8_ETC2_EAC
		return 40416
	case 0x8D64: // GL_ETC1_RGB8_OES
		return 40408
	case 0x93B0: // GL_COMPRESSED_RGBA_ASTC_4x4_KHR
		return 40416
	case 0x93B1: // GL_COMPRESSED_RGBA_ASTC_5x4_KHR
		return 50416
	case 0x93B2: // GL_COMPRESSED_RGBA_ASTC_5x5_KHR
		return 50516
	case 0x93B3: // GL_COMPRESSED_RGBA_ASTC_6x5_KHR
		return 60516
	case 0x93B4: // GL_COMPRESSED_RGBA_ASTC_6x6_KHR
		return 60616
	case 0x93B5: // GL_COMPRESSED_RGBA_ASTC_8x5_KHR
		return 80516
	case 0x93B6: // GL_COMPRESSED_RGBA_ASTC_8x6_KHR
		return 80616
	case 0x93B7: // GL_COMPRESSED_RGBA_ASTC_8x8_KHR
		return 80816
	case 0x93B8: // GL_COMPRESSED_RGBA_ASTC_10x5_KHR
		return 100516
	case 0x93B9: // GL_COMPRESSED_RGBA_ASTC_10x6_KHR
		return 100616
	case 0x93BA: // GL_COMPRESSED_RGBA_ASTC_10x8_KHR
		return 100816
	case 0x93BB: // GL_COMPRESSED_RGBA_ASTC_10x10_KHR
		return 101016
	case 0x93BC: // GL_COMPRESSED_RGBA_ASTC_12x10_KHR
		return 121016
	case 0x93BD: // GL_COMPRESSED_RGBA_ASTC_12x12_KHR
		return 121216
	case 0x93D0: // GL_COMPRESSED_SRGB8_ALPHA8_ASTC_4x4_KHR
		return 40416
	case 0x93D1: // GL_COMPRESSED_SRGB8_ALPHA8_ASTC_5x4_KHR
		return 50416
	case 0x93D2: // GL_COMPRESSED_SRGB8_ALPHA8_ASTC_5x5_KHR
		return 50516
	case 0x93D3: // GL_COMPRESSED_SRGB8_ALPHA8_ASTC_6x5_KHR
		return 60516
	case 0x93D4: // GL_COMPRESSED_SRGB8_ALPHA8_ASTC_6x6_KHR
		return 60616
	case 0x93D5: // GL_COMPRESSED_SRGB8_ALPHA8_ASTC_8x5_KHR
		return 80516
	case 0x93D6: // GL_COMPRESSED_SRGB8_ALPHA8_ASTC_8x6_KHR
		return 80616
	case 0x93D7: // GL_COMPRESSED_SRGB8_ALPHA8_ASTC_8x8_KHR
		return 80816
	case 0x93D8: // GL_COMPRESSED_SRGB8_ALPHA8_ASTC_10x5_KHR
		return 100516
	case 0x93D9: // GL_COMPRESSED_SRGB8_ALPHA8_ASTC_10x6_KHR
		return 100616
	case 0x93DA: // GL_COMPRESSED_SRGB8_ALPHA8_ASTC_10x8_KHR
		return 100816
	case 0x93DB: // GL_COMPRESSED_SRGB8_ALPHA8_ASTC_10x10_KHR
		return 101016
	case 0x93DC: // GL_COMPRESSED_SRGB8_ALPHA8_ASTC_12x10_KHR
		return 121016
	case 0x93DD: // GL_COMPRESSED_SRGB8_ALPHA8_ASTC_12x12_KHR
		return 121216
	}
	return 0
}

func enumTextureTarget(value uint32) int {
	switch value {
	case 0x0DE1: // GL_TEXTURE_2D
		return 1
	case 0x8513: // GL_TEXTURE_CUBE_MAP
		return 2
	case 0x806F: // GL_TEXTURE_3D
		return 3
	case 0x8C1A: // GL_TEXTURE_2D_ARRAY
		return 4
	}
	return 0
}

func enumTextureBinding(value uint32) int {
	switch value {
	case 0x8069: // GL_TEXTURE_BINDING_2D
		return 1
	case 0x8514: // GL_TEXTURE_BINDING_CUBE_MAP
		return 2
	case 0x806A: // GL_TEXTURE_BINDING_3D
		return 3
	case 0x8C1D: // GL_TEXTURE_BINDING_2D_ARRAY
		return 4
	}
	return 0
}

func enumCubeFace(value uint32) int {
	switch value {
	case 0x8515: // GL_TEXTURE_CUBE_MAP_POSITIVE_X
		return 1
	case 0x8516: // GL_TEXTURE_CUBE_MAP_NEGATIVE_X
		return 2
	case 0x8517: // GL_TEXTURE_CUBE_MAP_POSITIVE_Y
		return 3
	case 0x8518: // GL_TEXTURE_CUBE_MAP_NEGATIVE_Y
		return 4
	case 0x8519: // GL_TEXTURE_CUBE_MAP_POSITIVE_Z
		return 5
	case 0x851A: // GL_TEXTURE_CUBE_MAP_NEGATIVE_Z
		return 6
	}
	return 0
}

func enumMagFilter(value uint32) int {
	switch value {
	case 0x2600: // GL_NEAREST
		return 1
	case 0x2601: // GL_LINEAR
		return 2
	}
	return 0
}

func enumMipmapFilter(value uint32) int {
	switch value {
	case 0x2700: // GL_NEAREST_MIPMAP_NEAREST
		return 1
	case 0x2701: // GL_LINEAR_MIPMAP_NEAREST
		return 2
	case 0x2702: // GL_NEAREST_MIPMAP_LINEAR
		return 3
	case 0x2703: // GL_LINEAR_MIPMAP_LINEAR
		return 4
	}
	return 0
}

func enumWrap(value uint32) int {
	switch value {
	case 0x812F: // GL_CLAMP_TO_EDGE
		return 1
	case 0x2901: // GL_REPEAT
		return 2
	case 0x8370: // GL_MIRRORED_REPEAT
		return 3
	}
	return 0
}

func enumSwizzle(value uint32) int {
	switch value {
	case 0x1903: // GL_RED
		return 1
	case 0x1904: // GL_GREEN
		return 2
	case 0x1905: // GL_BLUE
		return 3
	case 0x1906: // GL_ALPHA
		return 4
	case 0: // GL_ZERO
		return 5
	case 1: // GL_ONE
		return 6
	}
	return 0
}

func enumFramebufferTarget(value uint32) int {
	switch value {
	case 0x8D40: // GL_FRAMEBUFFER
		return 1
	case 0x8CA9: // GL_DRAW_FRAMEBUFFER
		return 2
	case 0x8CA8: // GL_READ_FRAMEBUFFER
		return 3
	}
	return 0
}

func enumRenderbufferTarget(value uint32) int {
	switch value {
	case 0x8D41: // GL_RENDERBUFFER
		return 1
	}
	return 0
}

func enumShaderType(value uint32) int {
	switch value {
	case 0x8B31: // GL_VERTEX_SHADER
		return 1
	case 0x8B30: // GL_FRAGMENT_SHADER
		return 2
	}
	return 0
}

func enumPrecision(value uint32) int {
	switch value {
	case 0x8DF0: // GL_LOW_FLOAT
		return 1
	case 0x8DF1: // GL_MEDIUM_FLOAT
		return 2
	case 0x8DF2: // GL_HIGH_FLOAT
		return 3
	case 0x8DF3: // GL_LOW_INT
		return 4
	case 0x8DF4: // GL_MEDIUM_INT
		return 5
	case 0x8DF5: // GL_HIGH_INT
		return 6
	}
	return 0
}

func enumFeedbackMode(value uint32) int {
	switch value {
	case 0x8C8C: // GL_INTERLEAVED_ATTRIBS
		return 1
	case 0x8C8D: // GL_SEPARATE_ATTRIBS
		return 2
	}
	return 0
}

func enumUniformType(value uint32) int {
	switch value {
	case 0x1406: // GL_FLOAT
		return 1
	case 0x8B50: // GL_FLOAT_VEC2
		return 2
	case 0x8B51: // GL_FLOAT_VEC3
		return 3
	case 0x8B52: // GL_FLOAT_VEC4
		return 4
	case 0x1404: // GL_INT
		return 1
	case 0x8B53: // GL_INT_VEC2
		return 2
	case 0x8B54: // GL_INT_VEC3
		return 3
	case 0x8B55: // GL_INT_VEC4
		return 4
	case 0x1405: // GL_UNSIGNED_INT
		return 1
	case 0x8DC6: // GL_UNSIGNED_INT_VEC2
		return 2
	case 0x8DC7: // GL_UNSIGNED_INT_VEC3
		return 3
	case 0x8DC8: // GL_UNSIGNED_INT_VEC4
		return 4
	case 0x8B5A: // GL_FLOAT_MAT2
		return 4
	case 0x8B5B: // GL_FLOAT_MAT3
		return 9
	case 0x8B5C: // GL_FLOAT_MAT4
		return 16
	case 0x8B65: // GL_FLOAT_MAT2x3
		return 6
	case 0x8B67: // GL_FLOAT_MAT3x2
		return 6
	case 0x8B66: // GL_FLOAT_MAT2x4
		return 8
	case 0x8B69: // GL_FLOAT_MAT4x2
		return 8
	case 0x8B68: // GL_FLOAT_MAT3x4
		return 12
	case 0x8B6A: // GL_FLOAT_MAT4x3
		return 12
	}
	return 0
}
