package virpipe

import (
	_ "embed" // the shaders
	"image"
	"image/color"
	"unsafe"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/internal/test/check"
)

var (
	//go:embed quad.vert.glsl
	vertexShader string
	//go:embed quad.frag.glsl
	fragmentShader string
)

// Client is a plain go-gl program that blends pictures of one size over a background.
type Client struct {
	width, height int32
	buffer        uint32
}

// NewClient sets all the state of the current context, once.
func NewClient(t check.T, size image.Point, background color.RGBA) *Client {
	c := &Client{width: int32(size.X), height: int32(size.Y)}
	var framebuffer, array uint32
	gl.GenFramebuffers(1, &framebuffer)
	gl.BindFramebuffer(gl.FRAMEBUFFER, framebuffer)
	gl.FramebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, c.bindNewTexture(), 0)
	c.bindNewTexture()
	gl.GenBuffers(1, &c.buffer)
	gl.BindBuffer(gl.PIXEL_UNPACK_BUFFER, c.buffer)
	gl.BufferData(gl.PIXEL_UNPACK_BUFFER, 4*size.X*size.Y, nil, gl.STREAM_DRAW)
	gl.BindBuffer(gl.PIXEL_UNPACK_BUFFER, 0)
	gl.GenVertexArrays(1, &array)
	gl.BindVertexArray(array)

	program := gl.CreateProgram()
	for kind, source := range map[uint32]string{gl.VERTEX_SHADER: vertexShader, gl.FRAGMENT_SHADER: fragmentShader} {
		shader := gl.CreateShader(kind)
		text, free := gl.Strs(source + "\x00")
		gl.ShaderSource(shader, 1, text, nil)
		free()
		gl.CompileShader(shader)
		gl.AttachShader(program, shader)
	}
	gl.LinkProgram(program)
	gl.UseProgram(program)

	gl.Viewport(0, 0, c.width, c.height)
	gl.Enable(gl.BLEND)
	gl.BlendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA)
	gl.ClearColor(float32(background.R)/0xff, float32(background.G)/0xff, float32(background.B)/0xff, float32(background.A)/0xff)
	check.Equal(t, "GL's error", gl.GetError(), gl.NO_ERROR)
	return c
}

func (c *Client) bindNewTexture() (id uint32) {
	gl.GenTextures(1, &id)
	gl.BindTexture(gl.TEXTURE_2D, id)
	gl.TexImage2D(gl.TEXTURE_2D, 0, gl.RGBA8, c.width, c.height, 0, gl.RGBA, gl.UNSIGNED_BYTE, nil)
	gl.TexParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST)
	gl.TexParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl.NEAREST)
	return id
}

// Direct uploads from where the picture is, draws it, and reads the result.
func (c *Client) Direct(picture, result []byte) {
	c.upload(gl.Ptr(picture))
	c.drawAndRead(result)
}

// Buffered is Direct through a pixel buffer.
func (c *Client) Buffered(picture, result []byte) {
	gl.BindBuffer(gl.PIXEL_UNPACK_BUFFER, c.buffer)
	copy(unsafe.Slice((*byte)(gl.MapBufferRange(gl.PIXEL_UNPACK_BUFFER, 0, len(picture), gl.MAP_WRITE_BIT)), len(picture)), picture)
	gl.UnmapBuffer(gl.PIXEL_UNPACK_BUFFER)
	c.upload(nil)
	gl.BindBuffer(gl.PIXEL_UNPACK_BUFFER, 0)
	c.drawAndRead(result)
}

func (c *Client) upload(from unsafe.Pointer) {
	gl.TexSubImage2D(gl.TEXTURE_2D, 0, 0, 0, c.width, c.height, gl.RGBA, gl.UNSIGNED_BYTE, from)
}

func (c *Client) drawAndRead(result []byte) {
	gl.Clear(gl.COLOR_BUFFER_BIT)
	gl.DrawArrays(gl.TRIANGLE_STRIP, 0, 4)
	gl.ReadPixels(0, 0, c.width, c.height, gl.RGBA, gl.UNSIGNED_BYTE, gl.Ptr(result))
}
