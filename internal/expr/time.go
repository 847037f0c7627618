package expr

import (
	"cmp"
	"strings"
	"time"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"

	"github.com/aval-gateway/aval/internal/i18n"
)

func datetime(s *Scope, args []ref.Val) ref.Val { return s.printTime(i18n.DateTime, args) }

func date(s *Scope, args []ref.Val) ref.Val {
	// A day of the calendar is in no zone, and must not shift into its neighbour.
	if day, err := time.Parse(time.DateOnly, textOf(args[0])); err == nil {
		s.spend(printCost)
		return types.String(i18n.Date(s.subject().Locale, day))
	}
	return s.printTime(i18n.Date, args)
}

// printTime prints args[0] in the zone args[1], or else in the conversation's.
func (s *Scope) printTime(write func(locale string, t time.Time) string, args []ref.Val) ref.Val {
	s.spend(printCost)
	var name ref.Val = types.String(cmp.Or(s.subject().Timezone, "UTC"))
	if len(args) == 2 {
		name = args[1]
	}
	zone, failed := s.zone(name)
	if failed != nil {
		return failed
	}
	var t time.Time
	switch v := args[0].(type) {
	case types.Timestamp:
		t = v.Time
	case types.String:
		var err error
		if t, err = time.Parse(time.RFC3339, string(v)); err != nil {
			return failWith("a time is not RFC 3339 text: if it has no zone, use time(text, zone)", err)
		}
	default:
		return nil
	}
	return types.String(write(s.subject().Locale, t.In(zone)))
}

func (s *Scope) zone(name ref.Val) (_ *time.Location, failed ref.Val) {
	if textOf(name) == "" {
		return nil, fail("a time zone needs a name such as Europe/Paris")
	}
	zone, err := i18n.Zone(textOf(name))
	if err != nil {
		s.spend(zoneCost)
		return nil, failWith("unknown time zone", err)
	}
	return zone, nil
}

// checkZone keeps CEL's getHours(zone) and its kin from taking the host's own zone. An offset such as +01:00 passes.
func checkZone(s *Scope, args []ref.Val) ref.Val {
	if len(args) < 2 || strings.Contains(textOf(args[1]), ":") {
		return nil
	}
	s.spend(zoneCost)
	_, failed := s.zone(args[1])
	return failed
}

// localTime is time(text, zone).
func localTime(s *Scope, args []ref.Val) ref.Val {
	zone, failed := s.zone(args[1])
	if failed != nil {
		return failed
	}
	s.spend(decimalCost)
	text := strings.Replace(textOf(args[0]), "T", " ", 1)
	for _, layout := range []string{time.DateTime, "2006-01-02 15:04", time.DateOnly} {
		if wall, err := time.Parse(layout, text); err == nil {
			return instant(wall, zone)
		}
	}
	return fail("time needs text such as 2027-03-01T09:30:00, with no zone in it")
}

// instant finds the one moment at which the clocks of zone show wall. Go's time.Date would guess where there are two
// or none, so this tries the offsets in force a day before and a day after.
func instant(wall time.Time, zone *time.Location) ref.Val {
	var found ref.Val
	for _, days := range []int{-1, 1} {
		_, offset := wall.AddDate(0, 0, days).In(zone).Zone()
		t := types.Timestamp{Time: wall.Add(-time.Duration(offset) * time.Second)}
		if _, actual := t.In(zone).Zone(); actual != offset {
			continue
		}
		if found != nil && found.Equal(t) != types.True {
			return fail("a local time is ambiguous: the clocks go back then")
		}
		found = t
	}
	if found == nil {
		return fail("a local time does not exist: the clocks go forward then")
	}
	return found
}
