package keyring

import (
	"encoding/binary"
	"encoding/hex"
	"hash"
)

const digestSize = 16

// A digester is an HMAC with its key already mixed in, and room to work.
type digester struct {
	mac     hash.Hash
	scratch [512]byte
}

// Digest returns a keyed digest of parts: 128 bits of HMAC-SHA256, as hex. Rotation does not change it. Digests made
// for different purposes cannot be matched with each other.
func (r *Ring) Digest(purpose string, parts ...string) string {
	d := r.digesters.Get().(*digester)
	defer r.digesters.Put(d)
	d.mac.Reset()
	d.write(purpose)
	for _, part := range parts {
		d.write(part)
	}
	return hex.EncodeToString(d.mac.Sum(d.scratch[:0])[:digestSize])
}

// write puts the length first, so that ("ab", "c") and ("a", "bc") differ.
func (d *digester) write(part string) {
	d.mac.Write(append(binary.AppendUvarint(d.scratch[:0], uint64(len(part))), part...))
}
