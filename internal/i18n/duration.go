package i18n

import (
	"regexp"
	"strings"
	"time"
)

var (
	days        = regexp.MustCompile(`^(\d+(?:\.\d+)?)d(\d.*)?$`)
	spaceByUnit = regexp.MustCompile(`(\d) +([a-z])|([a-z]) +(\d)`)
)

// Duration reads a length of time that is not negative, such as 90s, 1h30m or 2d. A day is 24 hours.
func Duration(text string) (time.Duration, bool) {
	const longest = 64
	if text == "" || len(text) > longest {
		return 0, false
	}
	text = spaceByUnit.ReplaceAllString(spaceByUnit.ReplaceAllString(text, "$1$2$3$4"), "$1$2$3$4")
	if m := days.FindStringSubmatch(text); m != nil {
		text = strings.Repeat(m[1]+"h", 24) + m[2] // the parser adds the parts up, and minds overflow
	}
	d, err := time.ParseDuration(text)
	return d, err == nil && d >= 0
}
