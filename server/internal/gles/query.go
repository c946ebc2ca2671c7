package gles

import (
	"slices"

	"github.com/go-gl/gl/v4.3-core/gl"
)

// query is a query object. The server counts primitives itself. It counts samples with a real query for each run of draws
// in which no other context draws.
type query struct {
	object
	target uint32
	count  int      // but for the parts
	parts  []uint32 // real queries whose results have not been taken, the oldest first
}

const (
	maxQueryParts = 8
	queryBytes    = objectBytes + maxQueryParts*256
)

func (q *query) free(s *Session) {
	if s.real.query == q {
		s.real.setQuery(nil)
	}
	if len(q.parts) > 0 {
		gl.DeleteQueries(int32(len(q.parts)), &q.parts[0])
	}
	q.count, q.parts = 0, q.parts[:0]
}

// takePart adds the oldest part's result, and reports false if it would have to wait for that and may not.
func (q *query) takePart(wait bool) bool {
	var result uint32
	if !wait {
		gl.GetQueryObjectuiv(q.parts[0], gl.QUERY_RESULT_AVAILABLE, &result)
		if result == gl.FALSE {
			return false
		}
	}
	gl.GetQueryObjectuiv(q.parts[0], gl.QUERY_RESULT, &result)
	gl.DeleteQueries(1, &q.parts[0])
	q.count, q.parts = min(q.count+int(result), 1), slices.Delete(q.parts, 0, 1)
	return true
}

// setQuery makes the following draws count for a query, or for none.
func (r *realContext) setQuery(q *query) {
	if r.query == q {
		return
	}
	if r.query != nil {
		gl.EndQuery(gl.ANY_SAMPLES_PASSED)
	}
	r.query = q
	if q == nil {
		return
	}
	if len(q.parts) == maxQueryParts {
		q.takePart(true)
	}
	q.parts = append(q.parts, 0)
	gl.GenQueries(1, &q.parts[len(q.parts)-1])
	gl.BeginQuery(gl.ANY_SAMPLES_PASSED, q.parts[len(q.parts)-1])
}

func (c *context) beginQuery(target, name uint32) {
	active, q := &c.activeQueries[enumQueryTarget(target)-1], c.queries.generated(name)
	require(*active == nil && (!q.exists || q.target == target), invalidOperation)
	q.free(c.Session)
	q.target, q.exists = target, true
	assign(c.Session, active, q)
}

func (c *context) endQuery(target uint32) {
	active := &c.activeQueries[enumQueryTarget(target)-1]
	require(*active != nil && (*active).target == target, invalidOperation)
	c.real.setQuery(nil)
	assign(c.Session, active, nil)
}

func (c *context) getQueryiv(target, name uint32) {
	require(name == gl.CURRENT_QUERY, invalidEnum)
	q := c.activeQueries[enumQueryTarget(target)-1]
	c.result.integers(int(nameOf(q)) * btoi(q != nil && q.target == target))
}

func (c *context) getQueryObjectuiv(id, name uint32) {
	require(name == gl.QUERY_RESULT || name == gl.QUERY_RESULT_AVAILABLE, invalidEnum)
	q, wait := c.queries.generated(id), name == gl.QUERY_RESULT
	require(q.exists && !slices.Contains(c.activeQueries[:], q), invalidOperation)
	if wait && len(q.parts) > 0 {
		c.awaitGPU()
	}
	for len(q.parts) > 0 && q.takePart(wait) {
		continue
	}
	if wait {
		c.result.integers(q.count)
	} else {
		c.result.integers(btoi(len(q.parts) == 0))
	}
}
