package audit

import (
	"cmp"
	"slices"
	"time"
)

// A Row is a record with the columns that the database finds it by. The chain does not cover those.
type Row struct {
	Record
	At     int64 // in microseconds since 1970
	Action string
}

// A Report is how far a log reaches, and how much of it is signed.
type Report struct {
	First    int64     `json:"first" doc:"The number of the first event that retention has left."`
	Last     int64     `json:"last"`
	Signed   int64     `json:"signed" doc:"The last event that a checkpoint covers."`
	SignedAt time.Time `json:"signed_at,omitzero"`
	Unsigned int64     `json:"unsigned" doc:"How many events follow the last checkpoint."`
	Matched  int       `json:"matched,omitzero" doc:"How many of the checkpoints that were given match the log."`
	Outlived int       `json:"outlived,omitzero" doc:"How many of them concern only events that retention has removed."`
}

// A Verifier recomputes a chain that it is fed in order, in constant memory. Every error that it returns is a [*Fault],
// after which it is of no more use.
type Verifier struct {
	keys    PublicKeys
	outside []Statement // those not yet reached, in order
	head    Head
	report  Report
	broken  *breach
}

// A breach is a place where the chain does not hold. What was done there shows in the records that follow.
type breach struct {
	found int64 // the number that the record in that place bears
	next  int64 // and the one after it
}

// NewVerifier starts at the empty log. The checkpoints are those that were kept outside it.
func NewVerifier(keys PublicKeys, outside ...Statement) *Verifier {
	outside = slices.SortedFunc(slices.Values(outside), func(a, b Statement) int { return cmp.Compare(a.Seq, b.Seq) })
	return &Verifier{keys: keys, outside: outside, report: Report{First: 1}}
}

// Head returns the end of what holds so far.
func (v *Verifier) Head() Head { return v.head }

// Signed returns the last event that a statement has covered so far.
func (v *Verifier) Signed() int64 { return v.report.Signed }

// StartAt skips to a place that is vouched for.
func (v *Verifier) StartAt(s Statement) error {
	v.head, v.report.First = s.Head, s.Seq+1
	for len(v.outside) > 0 && v.outside[0].Seq < s.Seq {
		v.outside, v.report.Outlived = v.outside[1:], v.report.Outlived+1
	}
	return cmp.Or(v.compare(s), v.compareOutside())
}

// Note takes a signed statement that stands at this place in the log, and returns what it claims.
func (v *Verifier) Note(signed string) (Claim, error) {
	if v.broken != nil {
		return "", nil
	}
	s, err := v.keys.Open(signed)
	switch {
	case err != nil, s.Seq < v.head.Seq:
		return "", &Fault{Kind: BadSignature, Seq: v.head.Seq + 1}
	case s.Claim == Trim && s.Seq > v.head.Seq:
		return s.Claim, v.StartAt(s)
	case s.Seq > v.head.Seq:
		return "", v.missing(s.Seq)
	}
	return s.Claim, v.compare(s)
}

// Record takes the next event. It goes by the number in the body.
func (v *Verifier) Record(rec *Record) error {
	seq, want := seqOf(rec.Body), v.head.Seq+1
	fits := seq == want && v.head.Hash.Link(rec.Body) == rec.Hash
	switch {
	case v.broken == nil && fits:
		v.head = Head{seq, rec.Hash}
		return v.compareOutside()
	case v.broken == nil:
		v.broken = &breach{found: seq}
	case fits && v.broken.found > want:
		return &Fault{Kind: Reordered, Seq: want}
	case fits:
		return &Fault{Kind: Inserted, Seq: want}
	case v.broken.next == 0:
		v.broken.next = seq
	}
	return nil
}

// Row is Record for an event in the database.
func (v *Verifier) Row(row *Row) error {
	if err := v.Record(&row.Record); err != nil || v.broken != nil {
		return err
	}
	if row.Seq != v.head.Seq || row.At != TimeOf(row.Body).UnixMicro() || row.Action != string(ActionField.In(row.Body)) {
		return &Fault{Kind: Misfiled, Seq: v.head.Seq}
	}
	return nil
}

// Finish ends a log that should reach at least the event numbered last.
func (v *Verifier) Finish(last int64) (Report, error) {
	v.report.Last, v.report.Unsigned = v.head.Seq, v.head.Seq-v.report.Signed
	if n := len(v.outside); n > 0 {
		last = max(last, v.outside[n-1].Seq)
	}
	switch want := v.head.Seq + 1; {
	case v.broken == nil && last >= want:
		return v.report, &Fault{Kind: CutOff, Seq: want, Through: last}
	case v.broken == nil:
		return v.report, nil
	case v.broken.found == want, v.broken.found <= 0, v.broken.next == want+1:
		return v.report, &Fault{Kind: Changed, Seq: want}
	case v.broken.found < want:
		return v.report, &Fault{Kind: Inserted, Seq: v.broken.found}
	}
	return v.report, v.missing(v.broken.found - 1)
}

func (v *Verifier) missing(through int64) error {
	fault := &Fault{Kind: Removed, Seq: v.head.Seq + 1, Through: through}
	if fault.Seq == v.report.First {
		fault.Kind = StartRemoved
	}
	return fault
}

func (v *Verifier) compare(s Statement) error {
	if s.Hash != v.head.Hash {
		return &Fault{Kind: Rewritten, Seq: min(v.report.Signed+1, s.Seq), Through: s.Seq}
	}
	v.report.Signed, v.report.SignedAt = s.Seq, s.Time
	return nil
}

func (v *Verifier) compareOutside() error {
	for len(v.outside) > 0 && v.outside[0].Seq == v.head.Seq {
		if err := v.compare(v.outside[0]); err != nil {
			return err
		}
		v.outside, v.report.Matched = v.outside[1:], v.report.Matched+1
	}
	return nil
}
