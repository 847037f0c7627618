package demo

import (
	"errors"
	"net"
	"testing"
)

// claimedListener has an address, and no socket.
type claimedListener struct {
	net.Listener
	ip string
}

func (l claimedListener) Addr() net.Addr { return &net.TCPAddr{IP: net.ParseIP(l.ip), Port: 8080} }

func TestTheDemoListensOnlyOnLoopback(t *testing.T) {
	for _, ip := range []string{"0.0.0.0", "::", "192.0.2.1"} {
		if err := Run(t.Context(), Options{Example: "clinic", Listener: claimedListener{ip: ip}}); !errors.Is(err, errNotLoopback) {
			t.Errorf("on %s: %v", ip, err)
		}
	}
}
