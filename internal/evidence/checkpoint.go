package evidence

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/store"
)

// Checkpoint returns a signed note of the head of the log, and stores it if it is new. It first recomputes the chain
// from the checkpoint before: what does not follow from that one is a [*audit.Fault], and is never signed.
func (l *Log) Checkpoint(ctx context.Context) (store.Note, error) {
	l.signing.Lock()
	defer l.signing.Unlock()
	latest, err := l.store.Read(ctx).LastNote()
	if err != nil {
		return latest, err
	}
	keys := l.keys()
	v := audit.NewVerifier(keys, l.signed...)
	var before audit.Statement
	if latest.Text != "" {
		if before, err = keys.Open(latest.Text); err != nil {
			return latest, &audit.Fault{Kind: audit.BadSignature, Seq: latest.Seq + 1}
		}
		if err := v.StartAt(before); err != nil {
			return latest, err
		}
	}
	if _, err := l.verifyRest(ctx, v); err != nil {
		return latest, err
	}
	l.signed = []audit.Statement{{Claim: audit.Checkpoint, Head: v.Head()}}
	if before.Claim == audit.Checkpoint && before.Head == v.Head() {
		return latest, nil
	}
	note, err := l.sign(audit.Checkpoint, v.Head())
	if err != nil {
		return note, err
	}
	return note, l.store.Write(func(tx *store.Tx) error { return tx.AddCheckpoint(note) })
}

const checkpointSuffix = ".checkpoint"

// WriteCheckpoint keeps a checkpoint outside the database: as a new file if path is a folder, or else at the end of the
// file. It never changes what is there, so the place can be one that only takes additions.
func WriteCheckpoint(path string, note store.Note) error {
	flags := os.O_WRONLY | os.O_CREATE | os.O_APPEND
	if strings.HasSuffix(filepath.ToSlash(path), "/") {
		if err := os.MkdirAll(path, 0o700); err != nil {
			return err
		}
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path, flags = filepath.Join(path, fmt.Sprintf("%012d%s", note.Seq, checkpointSuffix)), flags|os.O_EXCL
	}
	file, err := os.OpenFile(path, flags, 0o600)
	if errors.Is(err, os.ErrExist) { // another node wrote it
		return nil
	} else if err != nil {
		return err
	}
	_, err = file.WriteString(note.Text)
	return errors.Join(err, file.Sync(), file.Close())
}

// ReadCheckpoints returns the checkpoints in files, and in folders that WriteCheckpoint has filled.
func ReadCheckpoints(keys audit.PublicKeys, paths ...string) ([]audit.Statement, error) {
	var all []audit.Statement
	for _, path := range paths {
		files := []string{path}
		if entries, err := os.ReadDir(path); err == nil {
			files = nil
			for _, entry := range entries {
				if name := entry.Name(); strings.HasSuffix(name, checkpointSuffix) && name[0] != '.' {
					files = append(files, filepath.Join(path, name))
				}
			}
		}
		if len(files) == 0 {
			return nil, fmt.Errorf("%s has no *%s file", path, checkpointSuffix)
		}
		for _, file := range files {
			text, err := ReadText(file)
			if err != nil {
				return nil, err
			}
			statements, err := keys.OpenAll(text)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", file, err)
			}
			all = append(all, statements...)
		}
	}
	return all, nil
}

// ReadText reads a file that a shell or an editor may have given a byte order mark.
func ReadText(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return string(data), err
}
