package doctor

import (
	"time"

	"github.com/gpusrv/gpusrv/internal/daemon/blame"
)

// checkIncidents reports each crash or hang for which a program is refused, and the latest other one if it is recent.
func checkIncidents(socket string) (found []Finding) {
	history := blame.FoldersOf(socket).History()
	for i, in := range history {
		detail := in.Time.Format(time.DateTime) + ": " + history.Describe(in)
		if history.Verdict(in) == blame.Guilty {
			found = append(found, Finding{"blame", Warning, detail, "correct or update the application; " + in.Remedy()})
		} else if i == len(history)-1 && time.Since(in.Time) < 24*time.Hour {
			found = append(found, Finding{"blame", Warning, detail, "nothing need be done; `gpusrv forgive " + in.ID + "` forgets it"})
		}
	}
	return found
}
