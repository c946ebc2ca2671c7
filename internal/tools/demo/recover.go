package demo

import (
	"errors"

	"github.com/gpusrv/gpusrv/client"
)

// Mender is a Scene with resources that do not come back by themselves after a recovery.
type Mender interface {
	// Mend makes again those that are lost.
	Mend() error
}

// tries is how many failures in a row a frame outlasts.
const tries = 5

// mendable reports whether an error may go if what was lost is made again. Work that hung the
// GPU would only hang it again.
func mendable(err error) bool {
	return errors.Is(err, client.ErrLost) && !errors.Is(err, client.ErrGuilty)
}

func mend(scene Scene) error {
	if m, ok := scene.(Mender); ok {
		return m.Mend()
	}
	return nil
}

// persist runs work until no loss spoils it, mending in between.
func persist(mend, work func() error) error {
	err := work()
	for try := 1; try < tries && mendable(err); try++ {
		err = mend()
		if err == nil {
			err = work()
		}
	}
	return err
}
