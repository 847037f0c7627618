package simulation

import (
	"flag"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/aval-gateway/aval/internal/store/storetest"
)

var (
	histories = flag.Int("histories", 12, "how many histories to run")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first history; the others count up from it")
)

// rarities are what must have happened at least once in so many histories, or passing would mean little.
var rarities = map[string]int{
	"effects": 1, "crashes": 2, "lost acknowledgements": 4, "reads released": 4, "finished unknown": 4,
	"effects approved by staff": 12, "resends": 25, "finished succeeded reconciled": 25, "ended superseded changed": 25,
	"ended cancelled revoked": 25, "ended expired consent_expired": 25, "ended superseded corrected": 50,
	"rechecked blocked by_rule": 50, "rechecked approved stopped": 50, "rechecked approved target_busy": 200,
	"rechecked awaiting_approval consent_needed": 100, "rechecked awaiting_approval right_withdrawn": 200,
}

func TestPromisesHoldInRandomHistories(t *testing.T) {
	storetest.Options(t) // with no server for the engine under test, this skips all histories at once
	var mu sync.Mutex
	total := map[string]int{}
	t.Run("lanes", func(t *testing.T) {
		lanes := min(runtime.GOMAXPROCS(0), *histories)
		for lane := range lanes {
			t.Run(fmt.Sprint(lane), func(lt *testing.T) {
				lt.Parallel()
				for i := lane; i < *histories && !t.Failed(); i += lanes {
					w := simulate(lt, *firstSeed+uint64(i))
					mu.Lock()
					for what, n := range w.counts {
						total[what] += n
					}
					mu.Unlock()
				}
			})
		}
	})
	if t.Failed() {
		return
	}
	fmt.Printf("%d histories, no broken promise\n", *histories) // not Logf: -v would add lines for each history
	for _, what := range slices.Sorted(maps.Keys(total)) {
		fmt.Printf("%9d %s\n", total[what], what)
	}
	for what, oneIn := range rarities {
		if want := *histories / oneIn / 2; total[what] < want {
			t.Errorf("%s: %d in %d histories; want at least %d", what, total[what], *histories, want)
		}
	}
}

func TestSeedReplaysItsHistory(t *testing.T) {
	storetest.Options(t)
	for seed := *firstSeed; seed < *firstSeed+uint64(max(*histories/20, 1)) && seed < *firstSeed+20; seed++ {
		first, second := simulate(t, seed).trace, simulate(t, seed).trace
		if !slices.Equal(first, second) {
			t.Fatalf("seed %d gave two histories:\n%s\n\n%s", seed, strings.Join(first, "\n"), strings.Join(second, "\n"))
		}
	}
}

// simulate runs one history. Its subtest lets go of the database when it is over.
func simulate(t *testing.T, seed uint64) (w *world) {
	t.Run(fmt.Sprint(seed), func(t *testing.T) {
		w = newWorld(t, seed)
		w.live()
		w.settle()
		w.audit()
		if len(w.broken) > 0 {
			t.Errorf("%s\n\n%s\n\nreplay: go test ./internal/gate/simulation -histories 1 -seed %d",
				strings.Join(w.trace, "\n"), strings.Join(w.broken, "\n"), seed)
		}
	})
	return w
}
