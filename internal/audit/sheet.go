package audit

// A Sheet is the version of a reference sheet that an event is about.
type Sheet struct {
	Source string `json:"source"`
	Name   string `json:"name"`
	Digest string `json:"digest"`
	Review string `json:"review,omitempty"`
}

// What happens to sheets, and to letters that are sent by hand.
const (
	SheetValidated Kind = "sheet_validated"
	SheetWithdrawn Kind = "sheet_withdrawn"
	SheetEdited    Kind = "sheet_edited"
	LetterTaken    Kind = "letter_taken" // staff took the approved text, to send it themselves
)
