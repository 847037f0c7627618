package mcpwire

import "bufio"

// ReadLine reads a message of the stdio transport. Of one that is over the limit it keeps only the two ends, where
// the id is usually found.
func ReadLine(r *bufio.Reader, limit int) (line []byte, whole bool, err error) {
	const edge = 128
	whole = true
	for more := true; more && err == nil; {
		var part []byte
		part, more, err = r.ReadLine()
		if line = append(line, part...); len(line) > max(limit, 2*edge) {
			line, whole = append(line[:edge], line[len(line)-edge:]...), false
		}
	}
	return line, whole, err
}
