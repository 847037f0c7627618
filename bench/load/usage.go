package load

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"time"
)

// clockTick is the unit of the times in /proc/PID/stat (USER_HZ is 100).
const clockTick = 10 * time.Millisecond

// cpuTime returns the user and system time that the processes have used.
func cpuTime(pids []int) (time.Duration, error) {
	var ticks int64
	for _, pid := range pids {
		path := fmt.Sprintf("/proc/%d/stat", pid)
		data, err := os.ReadFile(path)
		if err != nil {
			return 0, err
		}
		// Field 2, the command name, may hold spaces; count from field 3.
		fields := strings.Fields(string(data[bytes.LastIndexByte(data, ')')+1:]))
		if len(fields) < 13 {
			return 0, fmt.Errorf("%s: too few fields", path)
		}
		var user, system int64
		if _, err := fmt.Sscan(fields[11]+" "+fields[12], &user, &system); err != nil {
			return 0, fmt.Errorf("%s: %w", path, err)
		}
		ticks += user + system
	}
	return time.Duration(ticks) * clockTick, nil
}

// AwaitIdle returns once the processes have used next to no CPU for half a second, or after two minutes.
func AwaitIdle(pids []int) error {
	last := time.Duration(0)
	for range 240 {
		used, err := cpuTime(pids)
		if err != nil || last > 0 && used-last <= 2*clockTick {
			return err
		}
		last = max(used, 1)
		time.Sleep(500 * time.Millisecond)
	}
	return nil
}

// memory returns the sum, in bytes, of a field of the processes' status: VmHWM for the peak, RssAnon for the heap now.
func memory(pids []int, field string) (int64, error) {
	var total int64
	for _, pid := range pids {
		path := fmt.Sprintf("/proc/%d/status", pid)
		data, err := os.ReadFile(path)
		if err != nil {
			return 0, err
		}
		_, rest, _ := strings.Cut(string(data), field+":")
		var kib int64
		if _, err := fmt.Sscan(rest, &kib); err != nil {
			return 0, fmt.Errorf("%s: %s: %w", path, field, err)
		}
		total += kib << 10
	}
	return total, nil
}
