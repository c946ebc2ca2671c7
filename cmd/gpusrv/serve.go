package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"syscall"

	"github.com/coreos/go-systemd/v22/activation"
	"github.com/coreos/go-systemd/v22/daemon"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gpusrv/gpusrv/cmd/gpusrv/internal/metrics"
	"github.com/gpusrv/gpusrv/internal/daemon/blame"
	"github.com/gpusrv/gpusrv/internal/daemon/crash"
	"github.com/gpusrv/gpusrv/internal/daemon/instance"
	"github.com/gpusrv/gpusrv/internal/daemon/launch"
	"github.com/gpusrv/gpusrv/internal/desktop"
	"github.com/gpusrv/gpusrv/internal/tools/cli"
	"github.com/gpusrv/gpusrv/server"
)

func serveCommand() *cobra.Command {
	var opts server.Options
	var level slog.Level
	var headless, ownLog bool
	dedup, cow := choice{"on", "off"}, choice{"tile", "whole"}
	cache, spill := cli.Size(256<<20), cli.Size(0)
	cmd := &cobra.Command{
		Use:     "serve",
		Short:   "Serve applications until SIGTERM",
		Long:    "Serve applications until SIGTERM, in the foreground. A socket that systemd passes takes the place of --socket.",
		Example: "  gpusrv serve --budget 2GiB\n  gpusrv serve --headless --device software --socket /tmp/mine/socket --idle 10m",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			// SIGPIPE would end the server, and lose every app's content, when standard error loses its reader or when
			// a driver's thread writes to a display that has closed.
			signal.Ignore(syscall.SIGPIPE)
			opts.NoDedup, opts.WholeCopies = dedup.String() == "off", cow.String() == "whole"
			opts.Cache = int64(cache)
			if cache == 0 {
				opts.Cache = -1
			}
			opts.Spill = int64(spill)
			if spill == 0 && cmd.Flags().Changed("spill") {
				opts.Spill = -1
			}
			opts.Logger = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: level}))
			if ownLog {
				if err := launch.LimitLog(); err != nil {
					opts.Logger.Warn("this log is trimmed only at the next start", "error", err)
				}
			}
			cfg := serveConfig{socket: socketFlag(cmd), metrics: cmd.Flag("metrics").Value.String(), flags: givenFlags(cmd, os.Args[1:]), byApplication: opts.OnDemand}
			opts.OnDemand = opts.OnDemand || ownLog // Nothing supervises a server that gpusrv start has run.
			if headless {
				return serve(cmd.Context(), cfg, opts)
			}
			return withDesktop(func(d desktop.Desktop, unavailable error) error {
				opts.Desktop = d
				if unavailable != nil {
					opts.Logger.Info("windows will be refused", "cause", unavailable)
					opts.Desktop = desktop.Unavailable(unavailable)
				}
				return serve(cmd.Context(), cfg, opts)
			})
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&headless, "headless", false, "use no display: windows are off screen, and take the input that their apps inject")
	flags.BoolVar(&opts.AllowInject, "allow-inject", false, "with --headless, let any app inject input into any other's windows, as tests need")
	flags.BoolVar(&opts.TrustSandboxes, "trust-sandboxes", false, "let apps in other PID namespaces share content and see the others")
	flags.StringVar(&opts.Device, "device", "", "the `DEVICE` to use: software, a number, or a part of its name (default: a real GPU if there is one)")
	flags.String("metrics", "", "serve Prometheus metrics at http://`HOST:PORT`/metrics, to anyone who can reach it (default: none)")
	flags.TextVar(&level, "log-level", level, "the least `LEVEL` that is logged: debug, which names leaks, info, warn or error")
	flags.Var(&dedup, "dedup", "store equal content once")
	flags.Var(&cow, "cow", "what a write to a shared texture copies")
	flags.Var((*cli.Size)(&opts.Budget), "budget", "memory on the device for all content (default: 3/4 of the GPU's, or half of the system's)")
	flags.Var((*cli.Size)(&opts.Quota), "quota", "logical bytes for each client (default: half of the budget and --spill together, but all of a small budget)")
	flags.Var(&spill, "spill", "host memory for cold content when the device is full; 0 for none (default: up to 1/4 of the system's; with --budget, up to 64MiB, or that budget on a discrete GPU)")
	flags.Var((*cli.Size)(&opts.Items), "items", "host memory for fonts, paths, display lists, pipelines and scenes (default: 1/4 of the system's; with --budget, up to half of that or 64MiB)")
	flags.Var(&cache, "cache", "memory for content that nobody holds, so that a relaunch is warm")
	flags.DurationVar(&opts.Watchdog, "watchdog", 0, "restart if one GL call takes this `LONG`; negative for never (default: 10s, or 1m in software)")
	flags.DurationVar(&opts.Idle, "idle", 0, "exit when there has been no client for this `LONG` (default: never)")
	flags.BoolVar(&opts.OnDemand, "on-demand", false, "an application started the server")
	flags.BoolVar(&ownLog, "own-log", false, "standard error is a file to keep small")
	flags.Lookup("on-demand").Hidden, flags.Lookup("own-log").Hidden = true, true // Only gpusrv start passes these flags.
	return cmd
}

// serveConfig holds what the serve command needs besides the server's options.
type serveConfig struct {
	socket, metrics string
	flags           []string // for the server that replaces this one after a crash
	byApplication   bool
}

// givenFlags returns the flags in args as they were typed, except those that gpusrv start adds. It does not use a
// flag's String method, which may round the value.
func givenFlags(cmd *cobra.Command, args []string) (given []string) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.AddFlagSet(cmd.Flags())
	_ = flags.ParseAll(args, func(flag *pflag.Flag, value string) error { // Cobra has accepted them.
		if !slices.Contains([]string{"socket", "on-demand", "own-log"}, flag.Name) {
			given = append(given, "--"+flag.Name+"="+value)
		}
		return nil
	})
	return given
}

// serve claims the socket before it opens the device, so that a second server is
// refused at once, and listens after, so that a client never waits for the driver.
func serve(ctx context.Context, cfg serveConfig, opts server.Options) error {
	// Go preempts a goroutine only after 10 ms. With more Ps than CPUs the kernel does the scheduling instead, and it
	// prefers a thread that has slept to one that hashes or decodes for a client.
	runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 3)
	socket, err := claim(cfg.socket)
	if err != nil {
		return err
	}
	defer socket.Close()
	if err := instance.WritePID(socket.Path()); err != nil {
		return err
	}
	opts.Ledger = blame.Open(blame.FoldersOf(socket.Path()), opts.Logger)
	defer opts.Ledger.Close()
	opts.Restarter, opts.CrashHandler, opts.LimitHeap = socket, crash.Handler{Ledger: opts.Ledger}, true
	srv, err := server.New(opts)
	if err != nil {
		return err
	}
	defer srv.Close()
	if cfg.metrics != "" {
		switch stop, err := metrics.Serve(cfg.metrics, srv.Stats, opts.Logger); {
		case err == nil:
			defer stop()
		case cfg.byApplication: // Applications must get their server back even if the port has been taken.
			opts.Logger.Warn("metrics are not served", "error", err)
		default:
			return err
		}
	}
	// The flags are saved only now, so that flags with which no server can start are not kept.
	if err := launch.SaveRecord(socket.Path(), cfg.flags); err != nil {
		return err
	}
	listener, err := socket.Listen()
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = srv.Close() })
	opts.Logger.Info("serving", "socket", socket.Path(), "device", srv.Renderer(), "dedup", !opts.NoDedup)
	if _, err := daemon.SdNotify(false, daemon.SdNotifyReady); err != nil {
		opts.Logger.Warn("cannot tell systemd that the server is ready", "error", err)
	}
	if err := srv.Serve(listener); err != nil {
		return err
	}
	return launch.RemoveRecord(socket.Path())
}

// claim uses a socket from systemd if there is one. It unsets systemd's variables, since a restart keeps the process
// id.
func claim(path string) (*instance.Socket, error) {
	switch passed := activation.Files(true); len(passed) {
	case 0:
		return instance.Claim(path)
	case 1:
		return instance.ClaimListening(passed[0])
	default:
		return nil, fmt.Errorf("systemd has passed %d sockets, and a server listens on one", len(passed))
	}
}

// choice is a flag that is one of two words. The first is its value.
type choice [2]string

func (c *choice) String() string { return c[0] }

func (c *choice) Type() string { return c[0] + "|" + c[1] }

func (c *choice) Set(word string) error {
	if word == c[1] {
		c[0], c[1] = c[1], c[0]
	}
	if word != c[0] {
		return fmt.Errorf("want %s or %s", c[0], c[1])
	}
	return nil
}
