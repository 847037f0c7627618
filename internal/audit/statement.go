package audit

import (
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/mod/sumdb/note"
)

// A Claim is what a statement says of a place in the log. It is signed, so that none can pass for another.
type Claim string

// The claims.
const (
	Checkpoint Claim = "checkpoint" // the log reached this place
	Trim       Claim = "trim"       // retention removed the events up to this place
	ExportEnd  Claim = "export"     // an export of the whole log ends at this place
)

// A Statement is a claim about the log, which travels as a signed note (golang.org/x/mod/sumdb/note).
type Statement struct {
	Claim Claim
	Head
	Time time.Time
}

// The lines are: the log's name, the claim, the event's number, the chain's hash, the time of signing.
const statementForm = "%s\n%s\n%d\n%x\n%s\n"

// Sign returns s as a signed note.
func (s Statement) Sign(signer note.Signer) (string, error) {
	text := fmt.Sprintf(statementForm, signer.Name(), s.Claim, s.Seq, s.Hash[:], s.Time.UTC().Format(time.RFC3339))
	signed, err := note.Sign(&note.Note{Text: text}, signer)
	return string(signed), err
}

// PublicKeys are those that a log's statements may be signed with.
type PublicKeys struct{ verifiers note.Verifiers }

// ParsePublicKeys takes keys as the keyring prints them.
func ParsePublicKeys(keys []string) (PublicKeys, error) {
	if len(keys) == 0 {
		return PublicKeys{}, errors.New("there is no public key")
	}
	var verifiers []note.Verifier
	seen := map[string]bool{}
	for i, key := range keys {
		v, err := note.NewVerifier(key)
		if err != nil {
			return PublicKeys{}, fmt.Errorf("key %d is not a public key as `aval audit key` prints it", i+1)
		}
		if !seen[key] { // a key that is listed twice would be taken for two with one name
			verifiers, seen[key] = append(verifiers, v), true
		}
	}
	return PublicKeys{note.VerifierList(verifiers...)}, nil
}

// ErrUnsigned means that a statement was changed, or is of another log, or of a key newer than those given.
var ErrUnsigned = errors.New("it is not signed by one of this log's keys")

// Open checks a signed note, and returns what it states.
func (k PublicKeys) Open(signed string) (Statement, error) {
	n, err := note.Open([]byte(signed), k.verifiers)
	if err != nil {
		return Statement{}, ErrUnsigned
	}
	var (
		s              Statement
		name, hash, at string
	)
	_, err = fmt.Sscan(n.Text, &name, &s.Claim, &s.Seq, &hash, &at)
	sum, badHash := hex.DecodeString(hash)
	copy(s.Hash[:], sum)
	if errors.Join(err, badHash, s.Time.UnmarshalText([]byte(at))) != nil {
		return Statement{}, ErrUnsigned
	}
	return s, nil
}

// OpenAll opens the notes of a text that holds one after another, whatever blank lines and line ends it has gained.
func (k PublicKeys) OpenAll(text string) ([]Statement, error) {
	var (
		statements []Statement
		lines      string
	)
	for line := range strings.Lines(text) {
		switch line = strings.TrimSpace(line); {
		case line == "":
		case !strings.HasPrefix(line, "— "):
			lines += line + "\n"
		default:
			s, err := k.Open(lines + "\n" + line + "\n")
			if err != nil {
				return nil, fmt.Errorf("checkpoint %d: %w", len(statements)+1, err)
			}
			statements, lines = append(statements, s), ""
		}
	}
	if lines != "" || len(statements) == 0 {
		return nil, fmt.Errorf("checkpoint %d is missing or has no signature", len(statements)+1)
	}
	return statements, nil
}
