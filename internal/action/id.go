package action

import (
	"crypto/rand"
	"encoding/base32"
	"encoding/binary"
	"regexp"
	"time"
)

var sortable = base32.NewEncoding("0123456789abcdefghjkmnpqrstvwxyz").WithPadding(base32.NoPadding)

// NewID returns an id such as act_06gf3k9q…, with 80 random bits. Ids sort by time, so indexes grow at their end.
func NewID(prefix string, now time.Time) string {
	var id [16]byte
	binary.BigEndian.PutUint64(id[:], uint64(now.UnixMilli())<<16)
	rand.Read(id[6:])
	return prefix + "_" + sortable.EncodeToString(id[:])
}

// IsID reports whether id has the form of those that NewID makes.
func IsID(id string) bool { return idForm.MatchString(id) }

var idForm = regexp.MustCompile(`^[a-z]{1,8}_[0-9a-z]{26}$`)
