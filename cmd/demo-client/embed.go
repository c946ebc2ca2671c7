package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/daemon/pdeathsig"
	"github.com/gpusrv/gpusrv/internal/tools/cli"
	"github.com/gpusrv/gpusrv/internal/tools/demo"
)

func embedCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "embed",
		Short: "Show one process's live scene inside another's",
		Long: "Show one process's live scene inside another's. With neither --publish nor --token,\n" +
			"a second process is started to own the scene.",
		Example: `  demo-client embed --window
  demo-client embed --publish`,
		Args: cobra.NoArgs,
	}
	publish := cmd.Flags().Bool("publish", false, "be the owner: print a token, then keep committing until SIGTERM")
	token := cmd.Flags().String("token", "", "embed what the token `T` stands for")
	stopOwner := func() {}
	embed := sceneCommand(cmd, func(c *client.Conn, _ []string) (scene demo.Scene, err error) {
		if !cmd.Flags().Changed("token") {
			*token, stopOwner, err = startOwner(cmd)
			if err != nil {
				return nil, err
			}
		}
		return demo.NewEmbed(c, *token, cmd.OutOrStdout())
	}).RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *publish {
			return runOwner(cmd)
		}
		defer func() { stopOwner() }()
		return embed(cmd, args)
	}
	return cmd
}

func runOwner(cmd *cobra.Command) error {
	for _, name := range []string{"token", "out", "window", "frames"} {
		if cmd.Flags().Changed(name) {
			return cli.UsageError("--publish draws nothing itself, and cannot go with --" + name)
		}
	}
	return withConn(cmd, func(c *client.Conn) error { return demo.Publish(cmd.Context(), c, cmd.OutOrStdout()) })
}

// startOwner runs this program with --publish, and returns its token. The caller must call stop, even after an error.
func startOwner(cmd *cobra.Command) (token string, stop func(), err error) {
	self, err := os.Executable()
	owner := exec.Command(self, "embed", "--publish", "--socket", clientOptions(cmd).Socket)
	owner.Stderr = cmd.ErrOrStderr()
	// A separate process group keeps Ctrl-C from the owner, so that the embedder does not see it quit first.
	owner.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	printed, pipeErr := owner.StdoutPipe()
	err = cmp.Or(err, pipeErr)
	if err == nil {
		err = pdeathsig.Start(owner, syscall.SIGKILL)
	}
	if err != nil {
		return "", func() {}, fmt.Errorf("starting the owner: %w", err)
	}
	kill := func() { _ = owner.Process.Kill() } // SIGKILL ends a stopped process too.
	defer context.AfterFunc(cmd.Context(), kill)()
	token, err = bufio.NewReader(printed).ReadString('\n')
	if err != nil {
		err = fmt.Errorf("the owner gave no token: %w", err)
	}
	return token, func() { kill(); _ = owner.Wait() }, err
}
