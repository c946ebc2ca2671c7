package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/internal/tools/report"
)

// measurement is the result of a measuring command.
type measurement interface {
	WriteText(io.Writer) error
	Page() report.Page
}

// output holds the flags that say how to print a measurement.
type output struct {
	asJSON bool
	page   string
}

func outputFlags(cmd *cobra.Command) *output {
	o := new(output)
	cmd.Flags().BoolVar(&o.asJSON, "json", false, "print JSON")
	cmd.Flags().StringVar(&o.page, "report", "", "also write a self-contained page to `FILE.html`")
	return o
}

// show runs measure and prints its result.
func (o *output) show(cmd *cobra.Command, measure func() (measurement, error)) error {
	if err := checkReportPath(o.page); err != nil {
		return err
	}
	result, err := measure()
	if err != nil {
		return err
	}
	if o.asJSON {
		err = report.WriteJSON(cmd.OutOrStdout(), result)
	} else {
		err = result.WriteText(cmd.OutOrStdout())
	}
	if o.page != "" {
		err = errors.Join(err, writeReport(o.page, result.Page()))
	}
	return err
}

// checkReportPath finds a mistyped path before the run rather than after it.
func checkReportPath(path string) error {
	if path == "" {
		return nil
	}
	err := unix.Access(path, unix.W_OK)
	if errors.Is(err, unix.ENOENT) {
		err = unix.Access(filepath.Dir(path), unix.W_OK)
	} else if info, statErr := os.Stat(path); statErr == nil && info.IsDir() {
		err = unix.EISDIR
	}
	if err != nil {
		return fmt.Errorf("cannot write the report %s: %w", path, err)
	}
	return nil
}

func writeReport(path string, page report.Page) error {
	var html bytes.Buffer
	if err := page.WriteHTML(&html); err != nil {
		return err
	}
	return os.WriteFile(path, html.Bytes(), 0o666)
}
