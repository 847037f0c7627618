package store

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/binary"
	"errors"
	"slices"
	"time"
)

// ErrNotScrubbed means that a long reader, such as a backup, kept deleted bytes in SQLite's files. Try again.
var ErrNotScrubbed = errors.New("the database was busy, so what was deleted is still in its files")

// Scrub makes what was deleted leave SQLite's files. PostgreSQL reuses the space when it sees fit.
func (s *Store) Scrub(ctx context.Context) error {
	if s.engine != sqlite || s.scratch {
		return nil
	}
	for _, table := range personalTables {
		if err := s.wipeGaps(ctx, table); err != nil {
			return err
		}
	}
	return s.emptyWAL(ctx)
}

// personalTables are those that hold users' data.
var personalTables = []string{"payloads", "conversations"}

// wipeGaps overwrites the unused middle of a table's pages. secure_delete overwrites a row where it is, but SQLite also
// moves rows when it balances pages, and now and then leaves a copy there. VACUUM would stop all writes for too long.
func (s *Store) wipeGaps(ctx context.Context, table string) error {
	var stained []int64
	err := s.Read(ctx).each(func(row scanner) error {
		var number int64
		var page sql.RawBytes
		err := row.Scan(&number, &page)
		if unused := gap(page); bytes.Count(unused, []byte{0}) < len(unused) {
			stained = append(stained, number)
		}
		return cmp.Or(err, ctx.Err())
	}, `SELECT pgno, data FROM dbstat CROSS JOIN sqlite_dbpage ON pgno = pageno WHERE name = $1 AND pagetype = 'leaf'`, table)
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(stained, SweepSize) {
		if err := s.Write(func(tx *Tx) error { return tx.wipePages(batch) }); err != nil {
			return err
		}
	}
	return nil
}

// wipePages reads each page again, under the write lock: it may have changed, or been put to another use.
func (tx *Tx) wipePages(numbers []int64) error {
	for _, number := range numbers {
		page, err := one(tx.Reader, value[[]byte], `SELECT data FROM sqlite_dbpage WHERE pgno = $1`, number)
		if unused := gap(page); len(unused) > 0 {
			clear(unused)
			_, err = tx.exec(`UPDATE sqlite_dbpage SET data = $2 WHERE pgno = $1`, number, page)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// gap returns the unallocated region of a table's leaf page, between its cell pointers and its cells, and nothing of
// any other page (SQLite's file format, "B-tree Pages"). Overflow and free-list pages start with a page number, whose
// first byte could pass for a leaf's only in a file of over 800 GB.
func gap(page []byte) []byte {
	const tableLeaf, headerSize = 13, 8
	if len(page) < headerSize || page[0] != tableLeaf {
		return nil
	}
	from, to := headerSize+2*int(binary.BigEndian.Uint16(page[3:])), int(binary.BigEndian.Uint16(page[5:]))
	if from > to || to > len(page) {
		return nil
	}
	return page[from:to]
}

// emptyWAL writes all pages back, and empties the write-ahead log, which has their earlier versions.
func (s *Store) emptyWAL(ctx context.Context) error {
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return withoutValues(err)
	}
	// Writers wait while a checkpoint waits for readers, so this connection gives up soon. It is not used again.
	defer func() { _ = conn.Raw(func(any) error { return driver.ErrBadConn }) }()
	if _, err := conn.ExecContext(ctx, `PRAGMA busy_timeout(100)`); err != nil {
		return withoutValues(err)
	}
	for range 50 {
		var busy, frames, moved int
		if err := conn.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, &frames, &moved); err != nil || busy == 0 {
			return withoutValues(err)
		}
		time.Sleep(100 * time.Millisecond)
	}
	return ErrNotScrubbed
}
