//go:build unix

package api_test

import (
	"bufio"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/aval-gateway/aval/internal/api"
	"github.com/aval-gateway/aval/internal/door"
	"github.com/aval-gateway/aval/internal/gate/gatetest"
	"github.com/aval-gateway/aval/internal/testkit"
)

// BenchmarkIdleStreams holds 9,000 visitors' streams open, for one heartbeat a round. Each takes two file descriptors.
func BenchmarkIdleStreams(b *testing.B) {
	const streams = 9_000
	w, mux := gatetest.New(b, streamed, http.NotFoundHandler()), http.NewServeMux()
	(&api.API{Gate: w.Gate, Store: w.Store, Log: slog.New(slog.DiscardHandler)}).Register(mux)
	server := httptest.NewServer(mux)
	b.Cleanup(server.Close)
	memory := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc + stats.StackInuse)
	}
	cpu := func() float64 {
		var usage syscall.Rusage
		testkit.Check(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return float64(usage.Utime.Nano() + usage.Stime.Nano())
	}

	empty := memory()
	for i := range streams {
		conn, err := net.Dial("tcp", server.Listener.Addr().String())
		testkit.Check(b, err)
		b.Cleanup(func() { _ = conn.Close() })
		_, _ = fmt.Fprintf(conn, "GET /v1/events HTTP/1.1\r\nHost: aval\r\nAuthorization: Bearer %s\r\n\r\n",
			w.Conversation(strconv.Itoa(i)).UserToken)
		if status, err := bufio.NewReader(conn).ReadString('\n'); !strings.Contains(status, "200") {
			b.Fatal(status, err)
		}
	}
	full, began := memory(), cpu()
	for b.Loop() {
		time.Sleep(door.Heartbeat)
	}
	b.ReportMetric((full-empty)/streams/1024, "KiB/stream")
	b.ReportMetric(100*(cpu()-began)/float64(b.Elapsed()), "%core")
}
