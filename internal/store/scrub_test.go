package store

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/aval-gateway/aval/internal/testkit"
)

// Rows of many sizes, which grow and go in no order, make SQLite move them from page to page.
func TestScrubLeavesNoCopyOfARowThatWasMoved(t *testing.T) {
	const rows = 3000
	dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	s, err := Open(t.Context(), Options{Dir: dir})
	testkit.Check(t, err)
	marker := func(row int) string { return fmt.Sprintf("<%s %d>", []string{"kept", "gone", "gone"}[row%3], row) }
	testkit.Check(t, s.Write(func(tx *Tx) error {
		for _, row := range append(random.Perm(rows), random.Perm(rows)...) {
			if err := tx.execOne(`INSERT INTO payloads VALUES ($1, $2) ON CONFLICT DO UPDATE SET sealed = $2`,
				fmt.Sprint(row), bytes.Repeat([]byte(marker(row)), 1+random.IntN(1<<random.IntN(9)))); err != nil {
				return err
			}
		}
		for _, row := range random.Perm(rows) {
			if row%3 > 0 {
				if err := tx.execOne(`DELETE FROM payloads WHERE action_id = $1`, fmt.Sprint(row)); err != nil {
					return err
				}
			}
		}
		return nil
	}))
	testkit.Check(t, s.Scrub(t.Context()))
	testkit.Check(t, s.CheckFile(t.Context()))
	kept, err := all(s.Read(t.Context()), value[[]byte], `SELECT sealed FROM payloads`)
	testkit.Check(t, err)
	whole := regexp.MustCompile(`^(<kept \d+>)+$`)
	for _, sealed := range kept {
		if !whole.Match(sealed) || len(kept) != rows/3 {
			t.Fatalf("one of the %d rows that are left is %q", len(kept), sealed)
		}
	}
	testkit.Check(t, s.Close())
	file, err := os.ReadFile(filepath.Join(dir, SQLiteFile))
	testkit.Check(t, err)
	if n := bytes.Count(file, []byte("<gone")); n > 0 {
		t.Errorf("%d pieces of deleted rows are still in the file", n)
	}
}
