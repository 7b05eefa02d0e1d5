package platform

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestAnOpenFileIsWaitedForAndThenCalledInUse(t *testing.T) {
	held, err := os.Create(filepath.Join(t.TempDir(), "held"))
	if err != nil {
		t.Fatal(err)
	}
	move := func() error { return os.Rename(held.Name(), held.Name()+".moved") }
	if err := RetryWhileBusy(move); !errors.Is(err, ErrInUse) {
		t.Errorf("while it is open: got %v", err)
	}
	time.AfterFunc(100*time.Millisecond, func() { _ = held.Close() })
	if err := RetryWhileBusy(move); err != nil {
		t.Errorf("once it closes: got %v", err)
	}
}
