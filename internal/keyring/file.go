package keyring

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/gofrs/flock"
)

// FileName is the key file's name in the data directory.
const FileName = "keys.json"

const fileVersion = 1

var (
	// ErrMissing means that there is no key file. Create one only if there is no data that needs the old one.
	ErrMissing = errors.New("the key file is missing")
	// ErrDamaged means that the key file is not as it was written.
	ErrDamaged = errors.New("the key file is damaged; restore it from a backup")
	// ErrReplaced means that the key file lacks keys that it had earlier. The ring keeps those that it has.
	ErrReplaced = errors.New("the key file was replaced by another or an older one; put back the newest")
)

// secrets are what the key file holds.
type secrets struct {
	Version  int      `json:"version"`
	Digest   []byte   `json:"digest"`
	Seeds    [][]byte `json:"seeds"`    // oldest first
	Checksum []byte   `json:"checksum"` // any bytes would make a key, so damage would otherwise pass unseen
}

func newSecrets() secrets {
	return secrets{Version: fileVersion, Digest: random(secretSize)}.rotated()
}

func (s secrets) rotated() secrets {
	s.Seeds = append(slices.Clone(s.Seeds), random(secretSize))
	s.Checksum = s.checksum()
	return s
}

func (s secrets) checksum() []byte {
	sum := sha256.Sum256(fmt.Appendf(nil, "%x %x", s.Digest, s.Seeds))
	return sum[:]
}

// follows reports whether s is old, or old after some rotations.
func (s secrets) follows(old secrets) bool {
	return bytes.Equal(s.Digest, old.Digest) && len(s.Seeds) >= len(old.Seeds) &&
		slices.EqualFunc(s.Seeds[:len(old.Seeds)], old.Seeds, bytes.Equal)
}

// Open reads the ring of a data directory.
func Open(dir string) (*Ring, error) {
	s, err := read(dir)
	if err != nil {
		return nil, err
	}
	return newRing(dir, s), nil
}

// Create gives a data directory its ring, making the directory if need be. It never replaces a ring: if there is one,
// or another process makes one first, it returns that.
func Create(dir string) (*Ring, error) {
	if err := makePrivateDir(dir); err != nil {
		return nil, fmt.Errorf("making the data directory: %w", err)
	}
	err := locked(dir, func() error {
		if _, err := read(dir); !errors.Is(err, ErrMissing) {
			return err
		}
		return write(dir, newSecrets())
	})
	if err != nil {
		return nil, err
	}
	return Open(dir)
}

// Rotate adds new sealing, grant and checkpoint keys, and uses them unless Use has chosen others. The old ones are kept.
func (r *Ring) Rotate() error {
	r.changing.Lock()
	defer r.changing.Unlock()
	if r.dir == "" {
		r.use(r.keys.Load().rotated())
		return nil
	}
	return locked(r.dir, func() error {
		if err := r.reload(); err != nil {
			return err
		}
		s := r.keys.Load().rotated()
		if err := write(r.dir, s); err != nil {
			return err
		}
		r.use(s) // only now: nothing may be sealed with a key that is not on disk
		return nil
	})
}

// Reload picks up the rotations of other processes. On an error the ring stays as it was.
func (r *Ring) Reload() error {
	if r.dir == "" {
		return nil
	}
	r.changing.Lock()
	defer r.changing.Unlock()
	return r.reload()
}

func (r *Ring) reload() error {
	s, err := read(r.dir)
	if err != nil {
		return err
	}
	old := r.keys.Load().secrets
	if !s.follows(old) {
		return fmt.Errorf("%s: %w", filepath.Join(r.dir, FileName), ErrReplaced)
	}
	if len(s.Seeds) > len(old.Seeds) {
		r.use(s)
	}
	return nil
}

// Extends reports whether the file at path is a copy of this ring, from now or from before some rotations.
func (r *Ring) Extends(path string) bool {
	old, err := readFile(path)
	return err == nil && r.keys.Load().follows(old)
}

func read(dir string) (secrets, error) { return readFile(filepath.Join(dir, FileName)) }

func readFile(path string) (secrets, error) {
	var s secrets
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return s, fmt.Errorf("%s: %w", path, ErrMissing)
	}
	if err != nil {
		return s, fmt.Errorf("reading the key file: %w", err)
	}
	err = json.Unmarshal(data, &s) // its error may quote a secret
	if s.Version > fileVersion {
		return s, fmt.Errorf("%s: written by a newer version of Aval", path)
	}
	if err != nil || len(s.Seeds) == 0 || !bytes.Equal(s.Checksum, s.checksum()) {
		return s, fmt.Errorf("%s: %w", path, ErrDamaged)
	}
	return s, nil
}

// write replaces the key file at a stroke, so readers need no lock. The caller holds it.
func write(dir string, s secrets) error {
	f, err := os.CreateTemp(dir, FileName+".new-*")
	if err != nil {
		return fmt.Errorf("writing the key file: %w", err)
	}
	defer func() { _ = os.Remove(f.Name()) }()
	err = errors.Join(json.NewEncoder(f).Encode(s), f.Sync(), f.Close())
	if err == nil {
		err = os.Rename(f.Name(), filepath.Join(dir, FileName))
	}
	if err == nil {
		err = SyncDir(dir)
	}
	if err != nil {
		return fmt.Errorf("writing the key file: %w", err)
	}
	return nil
}

// locked runs change while no other process can write the key file. A process that dies lets go of the lock.
func locked(dir string, change func() error) error {
	lock := flock.New(filepath.Join(dir, "keys.lock"), flock.SetPermissions(0o600))
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("locking the key file: %w", err)
	}
	defer func() { _ = lock.Unlock() }()
	return change()
}

func makePrivateDir(dir string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
		return SyncDir(filepath.Dir(filepath.Clean(dir)))
	}
	// A directory that holds other things is not ours to close, and a mounted volume may not let us. The file is
	// private either way.
	if err == nil && len(entries) == 0 {
		_ = os.Chmod(dir, 0o700)
	}
	return err
}

// SyncDir puts the names in a directory on disk.
func SyncDir(dir string) error {
	if runtime.GOOS == "windows" { // which cannot sync a directory
		return nil
	}
	d, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(d.Sync(), d.Close())
}
