package client

import (
	"cmp"
	"math"
	"sync/atomic"

	"github.com/gpusrv/gpusrv/client/internal/callback"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Vector is a growable array of one dimension, with a copy on the host and a copy on the GPU. It knows
// in which ranges each is out of date, and transfers those when that side is used, and no others.
//
// Ranges that touch become one. Beyond 256 on a side, the two nearest are joined with the gap between them. If that
// happens to changes on the host, what is newer on the GPU is downloaded first. The range of a transfer that fails
// stays out of date, so the next call that needs it tries again.
//
// Any goroutine may use a vector. It is locked while a function that one of its methods was
// given runs. That function can call Len, Counters, Lost, SetLabel and Release, which takes effect
// when the function returns. The other methods fail there with ErrInvalid.
type Vector[T Number] struct {
	conn *Conn
	size atomic.Int64 // length, for Len, which takes no lock

	mu           callback.Mutex
	releasing    bool // a callback has called Release
	host, device vectorSide[T]
	mem          []T // all of the host's array, which has room to grow; nil once released; valid only between Host and endHostUse
	length       int
	highWater    int // the greatest length that mem has had: beyond that it is zeros
	// deviceValid is the least length since the device's array was last given the vector's. What
	// that array has beyond it was cut off.
	deviceValid int

	recoveries  uint64 // the connection's count of recoveries when restore last ran
	deviceAhead bool   // the GPU has what the host lacks
	lost        error
}

// VectorCounters are the bytes of a vector's transfers that have succeeded.
type VectorCounters struct {
	_ struct{}

	UploadedBytes, DownloadedBytes int64
}

func wholeRange() interval { return interval{0, math.MaxInt} }

// NewVector makes a vector of n zeros, which takes no transfer. It counts as one of the
// connection's 256 arrays in files or host memory, and as two while it grows.
func NewVector[T Number](c *Conn, n int, opts ArrayOptions) (*Vector[T], error) {
	c = c.orPlaceholder()
	recoveries := c.recovery.Count()
	device, err := NewArray[T](c, Dims{n}, opts)
	if err != nil {
		return nil, err
	}
	v := &Vector[T]{conn: c, device: vectorSide[T]{Array: device}, length: n, highWater: n, deviceValid: n, recoveries: recoveries}
	device.setReportLoss(false)
	if err := v.reallocateHost(n); err != nil {
		device.Release()
		return nil, err
	}
	v.host.endHostUse()
	v.size.Store(int64(n))
	return v, nil
}

// reallocateHost moves the host's side to new memory. If it fails, it changes nothing.
func (v *Vector[T]) reallocateHost(capacity int) error {
	const least = 1024
	c := v.conn
	host, err := NewHostArray[T](c, Dims{max(capacity, least)})
	if err != nil {
		return err
	}
	// An empty copy has its own reply with the errors of both arrays, which no other goroutine's Sync takes.
	host.setReportLoss(false)
	if err := v.retry(func() error {
		probe, err := v.device.CopyFrom(0, host, 0, 0)
		if err != nil {
			return err
		}
		return probe.Wait()
	}); err != nil {
		host.Release()
		return cmp.Or(c.Sync(), err) // Sync takes the error, so that it is not reported again.
	}
	mem := host.Host()
	if mem == nil { // The connection has just been closed.
		host.Release()
		return c.Err()
	}
	if v.mem != nil {
		v.awaitTransfers(wholeRange())
		copy(mem, v.mem[:v.length])
		v.host.Release()
	}
	v.host.Array, v.mem, v.highWater = host, mem, v.length
	return nil
}

// awaitTransfers waits until no transfer uses r. A failed one leaves its range stale, and its Transfer reports
// the error.
func (v *Vector[T]) awaitTransfers(r interval) {
	_, _ = v.host.await(r), v.device.await(r)
}

// use runs work under mu, if a range is in the vector.
func (v *Vector[T]) use(from, to int, work func(interval) error) error {
	v = v.orPlaceholder()
	if err := v.conn.checkCaller(); err != nil { // Whoever has the vector's lock may be waiting for the connection's.
		return err
	}
	if v.mu.InCallback() {
		return errInCallback("vector")
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.mem == nil {
		return wire.Errorf(ErrHandle, "the vector has been released")
	}
	if to == End {
		to = v.length
	}
	if from < 0 || from > to || to > v.length {
		return wire.Errorf(ErrInvalid, "the range from %d to %d does not fit in a vector of %d", from, to, v.length)
	}
	v.host.Host() // This keeps Close from unmapping mem. If Close has come first, Err says so.
	defer v.endUse()
	if err := v.conn.Err(); err != nil {
		return err
	}
	if err := v.restore(); err != nil {
		return err
	}
	return work(interval{from, to})
}

func (v *Vector[T]) endUse() {
	v.updateLossReport()
	v.host.endHostUse()
	v.size.Store(int64(v.length))
	if v.releasing {
		v.releaseLocked()
	}
}

// Len returns the number of elements.
func (v *Vector[T]) Len() int { return int(v.orPlaceholder().size.Load()) }

// ReadHost calls read with the elements from one index up to another, which may be [End].
// It must neither change nor keep them. If the work that changed them on the GPU has failed,
// or a call before that, it returns the error instead, as Sync would.
func (v *Vector[T]) ReadHost(from, to int, read func([]T)) error {
	return v.use(from, to, func(r interval) error {
		if err := v.downloadChecked(r); err != nil {
			return err
		}
		return v.callWithHost(r, read)
	})
}

// callWithHost calls a function of the application's with the host's elements in r.
func (v *Vector[T]) callWithHost(r interval, f func([]T)) error {
	if f == nil {
		return errNilArgument("function")
	}
	v.mu.Call(func() { f(v.mem[r.from:r.to:r.to]) })
	return nil
}

// Values returns a copy of all elements.
func (v *Vector[T]) Values() (values []T, err error) {
	err = v.use(0, End, func(all interval) error {
		err := v.downloadChecked(all)
		if err == nil {
			values, err = allocate[T](all.to)
			copy(values, v.mem)
		}
		return err
	})
	return values, err
}

// ChangeHost calls change as ReadHost calls read, and change may change the elements. It waits for any upload of them.
func (v *Vector[T]) ChangeHost(from, to int, change func([]T)) error {
	return v.use(from, to, func(r interval) error {
		err := v.downloadChecked(r)
		if err == nil {
			err = v.markHostNewer(r)
		}
		if err == nil {
			err = v.callWithHost(r, change)
		}
		return err
	})
}

// Write replaces the elements from offset onwards, on the host. Unlike ChangeHost, it has no need to download them.
func (v *Vector[T]) Write(offset int, data []T) error {
	return v.use(offset, offset+len(data), func(r interval) error {
		err := v.markHostNewer(r)
		if err == nil {
			copy(v.mem[r.from:], data)
		}
		return err
	})
}

// markHostNewer marks r, which the caller is about to change on the host, as stale on the GPU.
func (v *Vector[T]) markHostNewer(r interval) error {
	if r.empty() {
		return nil
	}
	// Only a gap in which the host is current can be uploaded with its neighbours.
	tooManyRanges := len(v.device.stale) >= maxRanges || len(v.host.stale) >= 2*maxRanges
	if tooManyRanges {
		if err := v.download(wholeRange()); err != nil {
			return err
		}
	}
	v.awaitTransfers(r)
	v.host.stale.remove(r)
	v.device.stale.add(r)
	if tooManyRanges {
		v.device.stale.coalesce(maxRanges)
	}
	return nil
}

func (v *Vector[T]) startDownload(r interval) error {
	parts := v.host.staleIn(r)
	if len(parts) > 0 {
		v.conn.mu.Lock()
		v.conn.out.CollectErrors()
		v.conn.mu.Unlock()
	}
	return v.host.start(&v.device, parts)
}

// download makes the host current in r.
func (v *Vector[T]) download(r interval) error {
	if err := v.startDownload(r); err != nil {
		return err
	}
	return v.conn.attempt(1, func() error { return v.host.await(r) })
}

// downloadChecked downloads r, and also fails if the work that produced the elements has failed.
func (v *Vector[T]) downloadChecked(r interval) error {
	return v.conn.firstError(v.download(r))
}

// Device brings the GPU's side up to date, waits for that, and returns it to be read. The array remains the vector's,
// so it must not be changed or released. After a change on the host it is out of date, until Device is called again.
func (v *Vector[T]) Device() (a *Array[T], err error) {
	err = v.use(0, End, func(interval) error {
		err := v.upload()
		if err == nil {
			a = v.device.Array
		}
		return err
	})
	return a, err
}

// ChangeDevice calls change with the array that Device returns, all of it, and returns its error. Its operations may
// change the elements from one index up to another, which may be [End], and no others. It need not wait for them.
func (v *Vector[T]) ChangeDevice(from, to int, change func(*Array[T]) error) error {
	return v.use(from, to, func(r interval) (err error) {
		if err := v.upload(); err != nil {
			return err
		}
		if change == nil {
			return errNilArgument("function")
		}
		v.host.stale.add(r)
		v.host.stale.coalesce(maxRanges) // the device is current in every gap
		v.updateLossReport()
		v.mu.Call(func() { err = change(v.device.Array) })
		return err
	})
}

func (v *Vector[T]) startUpload() error {
	for _, n := range [...]int{v.deviceValid, v.length} {
		if v.device.Len() != n {
			if err := v.device.resize(n); err != nil {
				return err
			}
		}
		v.deviceValid = n
	}
	return v.device.start(&v.host, v.device.staleIn(wholeRange()))
}

// upload makes the device current.
func (v *Vector[T]) upload() error {
	return v.retry(func() error {
		if err := v.startUpload(); err != nil {
			return err
		}
		return v.device.await(wholeRange())
	})
}

// Upload starts what Device would wait for, so that it travels while kernels on other arrays run. It waits for the
// server only if the length has changed. The Transfer includes earlier uploads that are still under way.
func (v *Vector[T]) Upload() (*Transfer, error) {
	v = v.orPlaceholder()
	return v.startTransfer(&v.device, v.startUpload)
}

// Download starts bringing the host's side up to date, which Values would otherwise wait for. The Transfer
// includes earlier downloads that are still under way.
func (v *Vector[T]) Download() (*Transfer, error) {
	v = v.orPlaceholder()
	return v.startTransfer(&v.host, func() error { return v.startDownload(wholeRange()) })
}

func (v *Vector[T]) startTransfer(to *vectorSide[T], start func() error) (t *Transfer, err error) {
	err = v.use(0, End, func(interval) error {
		err := v.retry(start)
		if err == nil {
			t = to.transfer()
		}
		return err
	})
	return t, err
}

// Append adds elements at the end, on the host. The room there doubles when it runs out,
// and the GPU's array takes the new length when it is next needed.
func (v *Vector[T]) Append(data ...T) error {
	return v.use(0, End, func(all interval) error {
		r := interval{all.to, all.to + len(data)}
		err := v.reserve(r.to)
		if err == nil {
			err = v.markHostNewer(r)
		}
		if err == nil {
			copy(v.mem[r.from:], data)
			v.length, v.highWater = r.to, max(v.highWater, r.to)
		}
		return err
	})
}

// Resize cuts the vector short, or adds zeros, which takes no transfer. The host keeps its room.
func (v *Vector[T]) Resize(n int) error {
	return v.use(0, End, func(interval) error {
		if err := v.reserve(n); err != nil {
			return err
		}
		cut := interval{n, v.length}
		v.awaitTransfers(cut)
		v.host.stale.remove(cut)
		v.device.stale.remove(cut)
		if n > v.length {
			clear(v.mem[v.length:min(n, v.highWater)])
		}
		v.length, v.highWater, v.deviceValid = n, max(v.highWater, n), min(v.deviceValid, n)
		return nil
	})
}

// reserve makes room on the host for a length, unless the GPU could never have as much.
func (v *Vector[T]) reserve(n int) error {
	if n < 0 {
		return wire.Errorf(ErrInvalid, "a vector cannot have %d elements", n)
	}
	if err := wire.CheckLimit("elements in a vector", int64(n), wire.MaxElements); err != nil || n <= len(v.mem) {
		return err
	}
	if err := wire.CheckLimit(wire.LimitQuota, int64(n)*v.device.elem.Bytes(), v.conn.Info().QuotaBytes); err != nil {
		return err
	}
	return v.reallocateHost(max(n, 2*len(v.mem)))
}

// Counters returns the bytes moved each way. A transfer is among them once it has been waited for.
func (v *Vector[T]) Counters() VectorCounters {
	v = v.orPlaceholder()
	if v.conn.checkCaller() == nil && !v.mu.InCallback() {
		v.mu.Lock()
		defer v.mu.Unlock()
		v.host.collect()
		v.device.collect()
	}
	return VectorCounters{UploadedBytes: v.device.received.Load(), DownloadedBytes: v.host.received.Load()}
}

// Release frees both sides. Releasing the vector again does nothing.
func (v *Vector[T]) Release() {
	v = v.orPlaceholder()
	switch {
	case v.conn.mu.InCallback():
		go v.Release()
	case v.mu.InCallback():
		v.releasing = true
	default:
		v.mu.Lock()
		defer v.mu.Unlock()
		v.releaseLocked()
	}
}

func (v *Vector[T]) releaseLocked() {
	v.mem, v.length = nil, 0
	v.size.Store(0)
	v.host.Release()
	v.device.Release()
}

// Lost returns why a recovery has lost the vector, or nil: see [Texture.Lost]. A vector survives a recovery if
// its host side was up to date.
func (v *Vector[T]) Lost() error {
	v = v.orPlaceholder()
	if err := v.conn.checkCaller(); err != nil {
		return err
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.mem == nil || v.mu.InCallback() { // The method that runs the callback has restored v.
		return nil
	}
	return v.restore()
}

// SetLabel names the vector's array on the GPU in statistics: see [Texture.SetLabel].
func (v *Vector[T]) SetLabel(label string) error { return v.orPlaceholder().device.SetLabel(label) }

func (v *Vector[T]) orPlaceholder() *Vector[T] {
	if v == nil || v.conn == nil {
		a := &Array[T]{&array{res: nilResource("vector")}}
		return &Vector[T]{conn: a.res.conn, host: vectorSide[T]{Array: a}, device: vectorSide[T]{Array: a}}
	}
	return v
}
