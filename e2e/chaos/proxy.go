//go:build unix

package main

import (
	"io"
	"net"
	"sync"
	"time"
)

// A proxy passes loopback connections on to one address, until it is told to drop or stall them.
type proxy struct {
	listener net.Listener
	open     sync.Map // of net.Conn
	flowing  sync.RWMutex
}

func newProxy(target string) (*proxy, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	p := &proxy{listener: listener}
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			go p.serve(near, target)
		}
	}()
	return p, nil
}

func (p *proxy) address() string { return p.listener.Addr().String() }

func (p *proxy) serve(near net.Conn, target string) {
	far, err := net.Dial("tcp", target)
	if err != nil {
		_ = near.Close()
		return
	}
	p.open.Store(near, true)
	defer p.open.Delete(near)
	pump := func(to, from net.Conn) {
		_, _ = io.Copy(stalling{to, p}, from) // either end may break
		_ = to.Close()
	}
	go pump(far, near)
	pump(near, far)
}

type stalling struct {
	to    io.Writer
	proxy *proxy
}

func (s stalling) Write(data []byte) (int, error) {
	s.proxy.flowing.RLock()
	defer s.proxy.flowing.RUnlock()
	return s.to.Write(data)
}

// stall holds every byte back for a while, then delivers it: also to a server whose client has given up.
func (p *proxy) stall(d time.Duration) {
	p.flowing.Lock()
	defer p.flowing.Unlock()
	time.Sleep(d)
}

func (p *proxy) drop() {
	for conn := range p.open.Range {
		_ = conn.(net.Conn).Close()
	}
}

func (p *proxy) close() error {
	defer p.drop()
	return p.listener.Close()
}
