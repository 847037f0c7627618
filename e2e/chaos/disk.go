//go:build unix

package main

import (
	"context"
	"fmt"
	"syscall"
)

// A disk is a tmpfs that holds the data. It fills up by shrinking to what is in use.
type disk struct{ dir string }

const roomy = "size=2g"

// mountDisk returns nil where this user or system cannot mount one.
func mountDisk(dir string) *disk {
	if _, err := command(context.Background(), "mount", "-t", "tmpfs", "-o", roomy+",mode=711", "tmpfs", dir); err != nil {
		return nil
	}
	return &disk{dir}
}

func (d *disk) remount(size string) error {
	_, err := command(context.Background(), "mount", "-o", "remount,"+size, d.dir)
	return err
}

func (d *disk) fill(ctx context.Context) (err error) {
	var slack uint64 // files grow between the two steps
	await(ctx, func() bool {
		var usage syscall.Statfs_t
		if err = syscall.Statfs(d.dir, &usage); err == nil {
			err = d.remount(fmt.Sprint("nr_blocks=", usage.Blocks-usage.Bfree+slack))
		}
		slack += 8
		return err == nil
	})
	return err
}

func (d *disk) free() error { return d.remount(roomy) }

func (d *disk) unmount() (err error) {
	await(context.Background(), func() bool {
		_, err = command(context.Background(), "umount", d.dir)
		return err == nil
	})
	return err
}
