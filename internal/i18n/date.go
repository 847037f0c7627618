package i18n

import (
	"errors"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // the host may have no zone files

	"github.com/go-playground/locales"
	"github.com/go-playground/locales/en_GB"
	"github.com/go-playground/locales/fr"
	"github.com/go-playground/locales/pt_PT"
)

// ErrUnknownZone means that a name is not in the IANA time zone database.
var ErrUnknownZone = errors.New("not an IANA time zone, such as Europe/Paris")

var zones sync.Map // by name

// Zone returns the IANA time zone of that name. It refuses the names that mean whatever the host is set to.
func Zone(name string) (*time.Location, error) {
	if zone, ok := zones.Load(name); ok {
		return zone.(*time.Location), nil
	}
	// Go takes the name for a path, so endless spellings such as Europe/./Paris would each be cached.
	if name == "" || name == "Local" || name == "localtime" || strings.Contains(name, ".") || strings.Contains(name, "//") {
		return nil, ErrUnknownZone
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return nil, ErrUnknownZone
	}
	zones.Store(name, zone)
	return zone, nil
}

// calendars follow the order of languages. Brazil writes a full date as Portugal does.
var calendars = []func() locales.Translator{sync.OnceValue(en_GB.New), sync.OnceValue(fr.New), sync.OnceValue(pt_PT.New)}

// Date writes t's weekday and date, with the month in words so that no reader takes it for the day.
func Date(locale string, t time.Time) string {
	i := Pick(locale, languages)
	date := calendars[i]().FmtDateFull(t)
	if languages[i] == "en" {
		return strings.Replace(date, ",", "", 1) // the comma is kept for the time
	}
	return date
}

// DateTime writes t in its own zone, as in "Thursday 7 January 2027, 09:30 (Europe/Paris)". It adds the seconds unless
// they are zero, and the offset from UTC where the name of the zone does not settle the moment.
func DateTime(locale string, t time.Time) string {
	clock := "15:04"
	if t.Second() != 0 {
		clock = "15:04:05"
	}
	zone := t.Location().String()
	switch {
	case zone == "" || zone == "Local":
		zone = t.Format("UTC-07:00")
	case comesTwice(t):
		zone += t.Format(", UTC-07:00")
	}
	return Date(locale, t) + ", " + t.Format(clock) + " (" + zone + ")"
}

// comesTwice reports whether the clocks show t's time at another moment too, because they were put back.
func comesTwice(t time.Time) bool {
	_, offset := t.Zone()
	for _, near := range []time.Duration{-24 * time.Hour, 24 * time.Hour} {
		_, other := t.Add(near).Zone()
		if _, twin := t.Add(time.Duration(offset-other) * time.Second).Zone(); other != offset && twin == other {
			return true
		}
	}
	return false
}
