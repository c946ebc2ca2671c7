package client_test

import (
	"context"
	"errors"
	"os"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

func TestRecoverArrays(t *testing.T) {
	t.Parallel()
	r := relayed(t)
	c, data, dims := r.Conn, []int32{1, 2, 3, 4, 5, 6}, client.Dims{2, 3}
	given, computed := check.ArrayOf(t, c, dims, data), check.ZeroArray[int32](t, c, 2, 3)
	check.OK(t, errors.Join(given.SetReload(func() ([]int32, error) { return data, nil }), computed.Assign(given)))
	paths := [2]string{fileOf(t, nil), fileOf(t, nil)}
	check.OK(t, errors.Join(given.SaveNPY(paths[0], client.NPYOptions{Fortran: true}), given.SaveNPY(paths[1], client.NPYOptions{})))
	kept, changed := check.Must(client.LoadNPY[int32](c, paths[0], client.ArrayOptions{})), check.Must(client.LoadNPY[int32](c, paths[1], client.ArrayOptions{}))
	f := check.Must(os.OpenFile(paths[1], os.O_RDWR, 0))
	inFile, onHost := check.Must(client.OpenNPY[int32](c, f)), check.Must(client.NewHostArray[int32](c, dims))
	check.OK(t, errors.Join(f.Close(), inFile.Assign(given.Expr().Scale(2)), onHost.Assign(given)))
	kernel := check.KernelOf(t, c, client.KernelOptions{Source: check.ReverseKernel, Args: check.SrcAndDst[int32](false)})
	check.OK(t, c.Sync())

	check.Equal(t, "lost", r.crash().Lost, 2)
	check.Mentions(t, check.ErrorOf(changed.Sum()), client.ErrLost, "has changed")
	check.Is(t, check.ErrorOf(computed.Values()), client.ErrLost)
	check.Is(t, onHost.Assign(computed), client.ErrLost)
	for a, want := range map[*client.Array[int32]]int32{given: 21, kept: 21, onHost: 21, inFile: 42} {
		check.Equal(t, "sum", check.Must(a.Sum()), want)
	}
	reversed := check.ZeroArray[int32](t, c, 6)
	check.OK(t, kernel.Run(check.RunArgs(kept, reversed)))
	check.SameValues(t, "reversed", check.Must(reversed.Values()), []int32{6, 5, 4, 3, 2, 1})

	r.dieAt(wire.OpFor[wire.Evaluate](), 1)
	check.OK(t, onHost.Fill(7))
	check.Is(t, c.Sync(), client.ErrLost)
	check.Mentions(t, onHost.Lost(), client.ErrLost, "while it was writing")
	r.dieAt(wire.OpFor[wire.CopyArray](), 1)
	check.Is(t, check.Must(inFile.CopyFrom(0, given, 0, 6)).Wait(), client.ErrLost)
	check.Is(t, inFile.Lost(), client.ErrLost)
	r.dieAt(wire.OpFor[wire.Evaluate](), 1)
	check.Equal(t, "a sum that was interrupted", check.Must(kept.Sum()), 21)
}

func TestAHalfChangedFileStaysLostAfterARecovery(t *testing.T) {
	t.Parallel()
	const n = 1 << 38
	r, f := relayed(t), check.Must(os.OpenFile(fileOf(t, nil), os.O_RDWR, 0))
	defer f.Close()
	check.OK(t, f.Truncate(4*n))
	a := check.Must(client.NewFileArray[int32](r.Conn, f, 0, client.Dims{n}))
	defer a.Release()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	check.Is(t, a.AssignContext(ctx, a.Expr().Offset(1), func(int64, int64) { cancel() }), context.Canceled)
	check.Equal(t, "lost", r.crash().Lost, 1)
	check.Is(t, a.Read(0, make([]int32, 1)), client.ErrLost)
}

func TestRecoverVectors(t *testing.T) {
	t.Parallel()
	r := relayed(t)
	var vectors [2]*client.Vector[int32]
	for i := range vectors {
		vectors[i] = check.Must(client.NewVector[int32](r.Conn, 0, client.ArrayOptions{}))
		defer vectors[i].Release()
		check.OK(t, errors.Join(vectors[i].Append(1, 2, 3), addOnDevice(vectors[i], 0, 3, 10)))
	}
	current, behind := vectors[0], vectors[1]
	vectorHolds(t, current, []int32{11, 12, 13})
	check.Equal(t, "lost", r.crash().Lost, 1)
	check.Is(t, behind.Lost(), client.ErrLost)
	check.Is(t, check.ErrorOf(behind.Values()), client.ErrLost)
	check.Equal(t, "sum", check.Must(check.Must(current.Device()).Sum()), 36)

	check.OK(t, current.Append(4))
	r.dieAt(wire.OpFor[wire.CopyArray](), 1)
	check.Equal(t, "sum", check.Must(check.Must(current.Device()).Sum()), 40)
}
