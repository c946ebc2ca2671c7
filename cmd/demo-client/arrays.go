package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/tools/cli"
	"github.com/gpusrv/gpusrv/internal/tools/demo"
)

// elemFlag is a type of element, as a flag.
type elemFlag struct{ client.Elem }

func (e *elemFlag) Set(text string) error {
	i := slices.Index(elemNames(), text)
	if i < 0 {
		return errors.New("not one of " + strings.Join(elemNames(), ", "))
	}
	e.Elem = client.Elem(i)
	return nil
}

func elemNames() (names []string) {
	for elem := client.Elem(0); elem.Bytes() > 0; elem++ {
		names = append(names, elem.String())
	}
	return names
}

func (*elemFlag) Type() string { return "TYPE" }

// runCompute is withConn for work on arrays, which fails as cancelled after an interrupt.
func runCompute(cmd *cobra.Command, work func(*client.Conn) error) error {
	return withConn(cmd, func(c *client.Conn) error {
		err := work(c)
		if cause := context.Cause(cmd.Context()); err != nil && cause != nil {
			return fmt.Errorf("cancelled: %w", cause)
		}
		return err
	})
}

func transposeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "transpose",
		Short: "Flip and transpose an array in place, and check every element",
		Long: "Fill an array on the GPU, flip its axis 1, swap its first two axes, and check every element.\n" +
			"An array of one dimension is only flipped. The server's caches are emptied first, to measure the peak.",
		Example: `  demo-client transpose
  demo-client transpose --type float32 --dims 100,200,3 --axes 2,0,1`,
		Args: cobra.NoArgs,
	}
	elem := elemFlag{client.TypeOf[complex128]()}
	cmd.Flags().Var(&elem, "type", "float32, float64, complex64, complex128, int32, uint32 or uint8")
	cli.CompleteFlag(cmd, "type", cli.Words(elemNames()...))
	dims := cmd.Flags().IntSlice("dims", []int{768, 16384, 3}, "the `LENGTHS` of one to four dimensions")
	axes := cmd.Flags().IntSlice("axes", nil, "the new `ORDER` of the axes, such as 2,0,1 (default: swap the first two)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if len(*dims) < 1 || len(*dims) > 4 || slices.Min(*dims) < 0 {
			return cli.UsageError("--dims must be one to four lengths, none of them negative")
		}
		if *axes != nil && !slices.Equal(slices.Sorted(slices.Values(*axes)), []int{0, 1, 2, 3}[:len(*dims)]) {
			return cli.UsageError(fmt.Sprintf("--axes must have each axis from 0 to %d once", len(*dims)-1))
		}
		return runCompute(cmd, func(c *client.Conn) error {
			done, err := demo.Transpose(c, demo.TransposeOptions{Elem: elem.Elem, Dims: *dims, Axes: *axes})
			if err != nil {
				return err
			}
			ratio := ""
			if done.Bytes > 0 {
				ratio = fmt.Sprintf(": %.3f×", float64(done.Peak)/float64(done.Bytes))
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "%v of %v flipped along axis %d and transposed to %v in %.3f s\npeak array memory %v for an array of %v%s\nall %d elements are correct\n",
				*dims, elem, done.Flipped, done.Dims, done.Time.Seconds(), cli.Size(done.Peak), cli.Size(done.Bytes), ratio, done.Dims.Len())
			return err
		})
	}
	return cmd
}

func streamCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "stream FILE",
		Short: "Sum a file that may be far larger than the server's --budget",
		Long: "Sum a file as it streams through the GPU: whole numbers exactly, and others in double precision.\n" +
			"It may be far larger than the server's --budget.\n" +
			"FILE is raw little-endian elements, or a NumPy .npy file, whatever its name.",
		Example: `  demo-client stream samples.npy
  demo-client stream samples.raw --type float32`,
		Args: cobra.ExactArgs(1),
	}
	var flag elemFlag
	cmd.Flags().Var(&flag, "type", "a raw file's elements: float32, float64, complex64, complex128, int32, uint32 or uint8")
	cli.CompleteFlag(cmd, "type", cli.Words(elemNames()...))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var elem *client.Elem
		if cmd.Flags().Changed("type") {
			elem = &flag.Elem
		}
		return runCompute(cmd, func(c *client.Conn) error {
			progress, erase := progressLine(cmd.ErrOrStderr())
			done, err := demo.SumFile(cmd.Context(), c, args[0], elem, progress)
			erase()
			if err != nil {
				return err
			}
			bytes := int64(done.Count) * done.Elem.Bytes()
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "sum %s\n%d elements of %v, %v, in %.3f s: %.1f MiB/s\n",
				formatSum(done), done.Count, done.Elem, cli.Size(bytes), done.Time.Seconds(), float64(bytes)/(1<<20)/done.Time.Seconds())
			return err
		})
	}
	return cmd
}

// formatSum prints every digit, and uses an exponent only where there would be many zeros.
func formatSum(done demo.Summed) string {
	number := func(v float64) string {
		if text := strconv.FormatFloat(v, 'f', -1, 64); len(text) <= 24 {
			return text
		}
		return strconv.FormatFloat(v, 'g', -1, 64)
	}
	switch done.Elem {
	case client.ElemInt32, client.ElemUint32, client.ElemUint8:
		return done.Sum.Whole.String()
	case client.ElemFloat32, client.ElemFloat64:
		return number(real(done.Sum.Float))
	}
	imaginary := number(imag(done.Sum.Float))
	if !strings.ContainsAny(imaginary[:1], "+-") {
		imaginary = "+" + imaginary
	}
	return number(real(done.Sum.Float)) + imaginary + "i"
}

// progressLine returns functions that show and erase a line of progress. They do nothing unless out is a terminal.
func progressLine(out io.Writer) (show client.Progress, erase func()) {
	if !cli.IsTerminal(out) {
		return nil, func() {}
	}
	return func(done, total int64) { fmt.Fprintf(out, "\r%3d%% of %d elements", 100*done/max(total, 1), total) },
		func() { fmt.Fprint(out, "\r\x1b[K") }
}
