package main

import (
	"context"
	"errors"
	"fmt"
	"image"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/tools/cli"
	"github.com/gpusrv/gpusrv/internal/tools/demo"
)

// sceneCommand makes cmd play the scene that load returns, and adds the flags that every scene takes.
func sceneCommand(cmd *cobra.Command, load func(c *client.Conn, args []string) (demo.Scene, error)) *cobra.Command {
	var opts demo.PlayOptions
	cmd.Flags().StringVar(&opts.Out, "out", "", "save the first frame as `FILE.png`")
	cmd.Flags().BoolVar(&opts.Hold, "hold", false, `print "ready" after the first frame, then keep everything until SIGTERM`)
	cmd.Flags().BoolVar(&opts.Window, "window", false, "show it in a window, until that is closed or --out and --frames are done")
	cmd.Flags().IntVar(&opts.Frames, "frames", 0, "draw `N` frames and print the rate")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if cmd.Flags().Changed("frames") && opts.Frames < 1 {
			return cli.UsageError("--frames must be at least 1")
		}
		ctx := cmd.Context()
		opts.Title = cmd.Root().Name() + " " + cmd.Name()
		return withConn(cmd, func(c *client.Conn) error {
			scene, err := load(c, args)
			if err == nil {
				err = demo.Play(ctx, c, scene, opts, cmd.OutOrStdout())
			}
			if ctx.Err() != nil && errors.Is(err, client.ErrClosed) {
				return context.Cause(ctx)
			}
			return err
		})
	}
	return cmd
}

func galleryCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "gallery DIR",
		Short: "Draw every image under DIR in a grid",
		Example: `  demo-client gallery /usr/share/icons --window
  demo-client gallery ~/Pictures --mipmaps --out pictures.png`,
		Args: cobra.ExactArgs(1),
	}
	var opts client.TextureOptions
	cmd.Flags().BoolVar(&opts.Mipmaps, "mipmaps", false, "shrink large pictures smoothly, for a third more memory")
	return sceneCommand(cmd, func(c *client.Conn, args []string) (demo.Scene, error) {
		return demo.NewGallery(c, args[0], opts, func(err error) {
			cmd.PrintErrln("demo-client: warning: " + cli.Printable(err.Error()))
		})
	})
}

func viewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "view FILE",
		Short: "Draw one image at its own size, on white",
		Example: `  demo-client view photo.jpg --window
  demo-client view photo.jpg --poke 10,10,16,16 --out poked.png`,
		Args: cobra.ExactArgs(1),
	}
	cmd.ValidArgsFunction = cli.Files("png", "jpg", "jpeg", "gif", "webp", "bmp", "tif", "tiff", "svg", "JPG", "PNG")
	var poke regionFlag
	cmd.Flags().Var(&poke, "poke", "first write opaque red into this part of the texture")
	return sceneCommand(cmd, func(c *client.Conn, args []string) (demo.Scene, error) {
		view, err := demo.NewView(c, args[0])
		if err == nil && !poke.Empty() {
			err = view.Poke(poke.Rectangle)
		}
		return view, err
	})
}

func textCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "text TEXT",
		Short:   "Draw one line of text, black on white",
		Example: `  demo-client text "Hello, world" --size 48 --out hello.png`,
		Args:    cobra.ExactArgs(1),
	}
	font := cmd.Flags().String("font", "", "use the font in `FILE` (default: the installed sans-serif)")
	cli.CompleteFlag(cmd, "font", cli.Files("ttf", "otf", "ttc"))
	size := cmd.Flags().Float32("size", 32, "the size of the em, in `PX`")
	return sceneCommand(cmd, func(c *client.Conn, args []string) (demo.Scene, error) {
		if !(*size > 0) {
			return nil, cli.UsageError("--size must be more than 0")
		}
		return demo.NewText(c, args[0], *font, *size)
	})
}

func dashboardCommand() *cobra.Command {
	return sceneCommand(&cobra.Command{
		Use:   "dashboard",
		Short: "Draw a small application, with text, shapes, icons and layers",
		Long: "Draw a small application, with text, shapes, icons and layers.\n" +
			"In a window: type to search, click a city, point at the chart; Ctrl+C copies, Ctrl+V pastes, F11 is fullscreen.",
		Example: `  demo-client dashboard --window
  demo-client dashboard --frames 100`,
		Args: cobra.NoArgs,
	}, func(c *client.Conn, _ []string) (demo.Scene, error) { return demo.NewDashboard(c) })
}

func modelCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "model FILE",
		Short: "Draw a glTF model, lit, on white",
		Long: "Draw a glTF 2.0 model (.gltf or .glb), lit and fitted to the frame.\n" +
			"In a window it orbits: drag to turn it, and scroll to zoom.",
		Example: `  demo-client model engine.glb --window`,
		Args:    cobra.ExactArgs(1),
	}
	cmd.ValidArgsFunction = cli.Files("gltf", "glb")
	return sceneCommand(cmd, func(c *client.Conn, args []string) (demo.Scene, error) {
		model, err := demo.NewModel(c, args[0])
		if err == nil && model.Empty() {
			cmd.PrintErrln("demo-client: warning: " + cli.Printable(args[0]) + " has nothing to draw that has a size")
		}
		return model, err
	})
}

func shaderCommand() *cobra.Command {
	return sceneCommand(&cobra.Command{
		Use:   "shader FILE",
		Short: "Run a fragment shader over the frame",
		Long: "Run a GLSL fragment shader over the frame. FILE has one of:\n\n" +
			"  void main()\n" +
			"      It may declare `uniform float time` in seconds, `uniform vec2 resolution, mouse` in pixels,\n" +
			"      and `in vec2 uv` from 0 to 1. Like gl_FragCoord, these start at the top left.\n" +
			"  void mainImage(out vec4 colour, in vec2 position)\n" +
			"      As on Shadertoy, from the bottom left, with iTime, iTimeDelta, iFrame, iResolution and iMouse.\n\n" +
			"Off screen, time starts at 0 and each frame is a sixtieth of a second.",
		Example: `  demo-client shader plasma.frag --window`,
		Args:    cobra.ExactArgs(1),
	}, func(c *client.Conn, args []string) (demo.Scene, error) { return demo.NewShader(c, args[0]) })
}

// regionFlag is a rectangle as a flag. It is empty until it is set.
type regionFlag struct{ image.Rectangle }

func (r *regionFlag) Set(text string) error {
	var n []int
	for field := range strings.SplitSeq(text, ",") {
		v, err := strconv.ParseInt(strings.TrimSpace(field), 10, 32)
		if err != nil {
			return fmt.Errorf("%q is not a whole number of pixels", field)
		}
		n = append(n, int(v))
	}
	if len(n) != 4 || n[2] < 1 || n[3] < 1 {
		return errors.New("not X,Y,W,H with a width and a height of at least 1")
	}
	r.Rectangle = image.Rect(n[0], n[1], n[0]+n[2], n[1]+n[3])
	return nil
}

func (r *regionFlag) String() string {
	if r.Empty() {
		return ""
	}
	return fmt.Sprintf("%d,%d,%d,%d", r.Min.X, r.Min.Y, r.Dx(), r.Dy())
}

func (*regionFlag) Type() string { return "X,Y,W,H" }
