// Package townhall is the front desk of Valbrise, a fictitious town: a catalogue and its sheets, and no code.
package townhall

import "embed"

// Files holds aval.yaml, its golden set and the folder of sheets.
//
//go:embed aval.yaml golden.yaml fiches
var Files embed.FS

// Validated are the sheets that the head of reception has read when the story starts. The summer hours, which
// contradict the usual ones, and a letter that came from outside are not among them.
var Validated = []string{
	"horaires.md", "passeport.md", "carte-identité.md", "mariage.md", "déchèterie.txt",
	"en/opening-hours.md", "pt/horários.md",
}
