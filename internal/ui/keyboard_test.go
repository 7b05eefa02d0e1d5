//go:build unix

package ui

import (
	"os"
	"testing"
)

func TestReleasedKeyboardLeavesKeysUnread(t *testing.T) {
	in, out, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	defer out.Close()
	old, release, err := openKeyboard(in)
	if err != nil {
		t.Fatal(err)
	}
	swallowed := make(chan int)
	go func() {
		n, _ := old.Read(make([]byte, 1))
		swallowed <- n
	}()
	release()
	if _, err := out.WriteString("y"); err != nil {
		t.Fatal(err)
	}
	if <-swallowed > 0 {
		t.Fatal("the released keyboard took a key")
	}
	key := make([]byte, 1)
	if _, err := in.Read(key); err != nil || key[0] != 'y' {
		t.Errorf("the next reader got %q, %v", key, err)
	}
}
