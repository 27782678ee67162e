package terminal

import (
	"fmt"
	"os"
	"sync"
	"time"

	"golang.org/x/term"
)

const (
	progressDelay    = time.Second
	progressInterval = 100 * time.Millisecond
	clearLine        = "\r\x1b[K"
)

// progress is a line on a terminal that says what takes so long.
type progress struct {
	out *os.File

	mutex   sync.Mutex
	doing   string
	started time.Time
	timer   *time.Timer // nil while there is no work
	visible bool
}

func (p *progress) show(doing string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.doing = doing
	if p.timer == nil {
		p.started = time.Now()
		p.timer = time.AfterFunc(progressDelay, p.draw)
	}
}

func (p *progress) draw() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.timer == nil {
		return
	}
	line := []rune(fmt.Sprintf("stateup: %s (%.0fs)", OneLine(p.doing), time.Since(p.started).Seconds()))
	if width, _, err := term.GetSize(int(p.out.Fd())); err == nil && width > 1 {
		line = line[:min(len(line), width-1)] // a wrapped line could not be cleared
	}
	fmt.Fprint(p.out, clearLine, string(line))
	p.visible = true
	p.timer.Reset(progressInterval)
}

func (p *progress) stop() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.timer != nil {
		p.timer.Stop()
		p.timer = nil
	}
	if p.visible {
		fmt.Fprint(p.out, clearLine)
		p.visible = false
	}
}
