package account

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/crypto/argon2"
	"golang.org/x/sync/semaphore"
	"golang.org/x/text/unicode/norm"
)

// The length of a password, in characters.
const (
	MinPassword = 12
	maxPassword = 256
)

// A hash takes 19 MiB and some tens of milliseconds. Two at a time leave memory and processors for the gateway.
const hashFormat = "$argon2id$v=19$m=19456,t=2,p=1$%s$%s"

var hashing = semaphore.NewWeighted(2)

func hashPassword(ctx context.Context, password string, salt []byte) (string, error) {
	if err := hashing.Acquire(ctx, 1); err != nil {
		return "", err
	}
	defer hashing.Release(1)
	key := argon2.IDKey([]byte(norm.NFKC.String(password)), salt, 2, 19456, 1, 32)
	return fmt.Sprintf(hashFormat, base64.RawStdEncoding.EncodeToString(salt), base64.RawStdEncoding.EncodeToString(key)), nil
}

func hashNewPassword(ctx context.Context, password string) (string, error) {
	characters := []rune(password)
	length := len(characters)
	slices.Sort(characters)
	if length < MinPassword || length > maxPassword || len(slices.Compact(characters)) < 5 {
		return "", ErrWeakPassword
	}
	salt := make([]byte, 16)
	_, _ = rand.Read(salt) // never fails
	return hashPassword(ctx, password, salt)
}

// matches does the same work if there is no hash, so that its time does not tell which names exist.
func matches(ctx context.Context, password, hash string) (bool, error) {
	var salt []byte
	if parts := strings.Split(hash, "$"); len(parts) == 6 {
		salt, _ = base64.RawStdEncoding.DecodeString(parts[4]) // a damaged hash matches nothing
	}
	got, err := hashPassword(ctx, password, salt)
	return err == nil && subtle.ConstantTimeCompare([]byte(got), []byte(hash)) == 1, err
}
