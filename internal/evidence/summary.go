package evidence

import (
	"context"
	"hash/fnv"
	"maps"
	"slices"
	"time"

	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/store"
)

// A summary is what one block of events holds. Searches skip blocks by it, which spares the writer an index.
type summary struct {
	Earliest time.Time `json:"earliest"`
	Latest   time.Time `json:"latest"`
	Tenants  []string  `json:"tenants"` // "" for events of none
	// Terms is a Bloom filter of fields and their values. It errs about once in 200 if every event has its own user.
	Terms [termBits / 8]byte `json:"terms"`
}

const termBits = 1 << 14

var summarisedFields = []audit.Field{audit.KindField, audit.UserField, audit.ToolField, audit.StatusField, audit.DecisionField}

func summarise(rows []*audit.Row) *summary {
	b, tenants := new(summary), map[string]bool{}
	for i, row := range rows {
		at := time.UnixMicro(row.At).UTC() // clocks get put back, so the first event need not be the earliest
		if i == 0 || at.Before(b.Earliest) {
			b.Earliest = at
		}
		if at.After(b.Latest) {
			b.Latest = at
		}
		tenants[string(audit.TenantField.In(row.Body))] = true
		for _, field := range summarisedFields {
			for _, bit := range bitsOf(field, field.In(row.Body)) {
				b.Terms[bit/8] |= 1 << (bit % 8)
			}
		}
	}
	b.Tenants = slices.Sorted(maps.Keys(tenants))
	return b
}

func (b *summary) mayHold(field audit.Field, value []byte) bool {
	for _, bit := range bitsOf(field, value) {
		if b.Terms[bit/8]&(1<<(bit%8)) == 0 {
			return false
		}
	}
	return true
}

// bitsOf must never change: its results are stored.
func bitsOf(field audit.Field, value []byte) [3]uint64 {
	h := fnv.New64a()
	_, _ = h.Write(value)
	_, _ = h.Write(field)
	sum := h.Sum64()
	return [3]uint64{sum >> 16 % termBits, sum >> 32 % termBits, sum >> 48 % termBits}
}

// Summarise gives each full block of events its summary. Without one a block is searched event by event.
func (l *Log) Summarise(ctx context.Context) error {
	r := l.store.Read(ctx)
	first, last, err := extent(r)
	if err != nil {
		return err
	}
	block, err := r.NextToSummarise()
	if err != nil {
		return err
	}
	for block = max(block, blockOf(first)); (block+1)*store.BlockSize <= last && ctx.Err() == nil; block++ {
		rows, err := r.Rows(block*store.BlockSize, (block+1)*store.BlockSize)
		if err != nil {
			return err
		}
		b := summarise(rows)
		if err := l.store.Write(func(tx *store.Tx) error { return tx.KeepSummary(block, b) }); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func blockOf(seq int64) int64 { return (seq - 1) / store.BlockSize }

// extent returns the numbers of the log's first and last events.
func extent(r store.Reader) (first, last int64, err error) {
	trim, err := r.Trimmed()
	if err != nil {
		return 0, 0, err
	}
	head, err := r.Head()
	return trim.Seq + 1, head.Seq, err
}
