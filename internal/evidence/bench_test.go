package evidence_test

import (
	"flag"
	"testing"

	"github.com/aval-gateway/aval/internal/evidence"
	"github.com/aval-gateway/aval/internal/testkit"
)

var events = flag.Int64("events", 100_000, "how many events BenchmarkLog has")

func BenchmarkLog(b *testing.B) {
	d := newDesk(b)
	for d.head() < *events {
		d.fill(min(d.head()+1024, *events))
		d.checkpoint()
	}
	testkit.Check(b, d.log.Summarise(b.Context()))
	b.Run("verify", func(b *testing.B) {
		for b.Loop() {
			d.wantIntact()
		}
	})
	for name, filter := range map[string]evidence.Filter{
		"search/newest": {}, "search/tool": {Tool: "tool3"}, "search/user": {User: "user42"}, "search/nothing": {Decision: "block"},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				must(d.log.Search(b.Context(), operator, evidence.Query{Filter: filter}))
			}
		})
	}
}
