package console

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestAFormIsBounded(t *testing.T) {
	for size, want := range map[int]error{4 << 20: nil, 4<<20 + 1: errBadForm} {
		r := httptest.NewRequest(http.MethodPost, root, strings.NewReader(strings.Repeat("x", size)))
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		v := &visit{Request: r, w: httptest.NewRecorder(), console: &Console{origins: http.NewCrossOriginProtection()}}
		if err := v.readForm(); !errors.Is(err, want) {
			t.Errorf("%d bytes: got %v", size, err)
		}
	}
}
