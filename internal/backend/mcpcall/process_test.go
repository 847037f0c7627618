package mcpcall

import (
	"slices"
	"testing"
)

func TestAnAuthorsNameIsNoCredential(t *testing.T) {
	got := secretsIn(map[string]string{
		"GIT_AUTHOR_NAME": "A Fictitious Name", "AUTHORIZATION": "the-first-one", "SHOP_AUTH": "the-second", "OAUTH_ID": "the-third",
	})
	if !slices.Equal(got, []string{"the-first-one", "the-second", "the-third"}) {
		t.Errorf("taken for credentials: %q", got)
	}
}
