package cmd

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"
)

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func wantsColour(stream io.Writer) bool {
	return os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && isTerminal(stream)
}

// progress is a line on a terminal that says what takes so long. All of its
// methods do nothing on nil, which is what other streams get.
type progress struct {
	out     *os.File
	started time.Time

	mutex   sync.Mutex
	doing   string
	timer   *time.Timer
	visible bool
}

const (
	progressDelay    = time.Second
	progressInterval = 100 * time.Millisecond
	clearLine        = "\r\x1b[K"
)

// showProgress says what is being done, once the work has taken a second.
func (l *logger) showProgress(doing string) {
	if l.progress == nil {
		if l.quiet || l.asJSON || !isTerminal(l.out) || os.Getenv("TERM") == "dumb" {
			return
		}
		l.progress = &progress{out: l.out.(*os.File)}
	}
	p := l.progress
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.doing = doing; p.timer == nil {
		p.started, p.timer = time.Now(), time.AfterFunc(progressDelay, p.draw)
	}
}

func (p *progress) draw() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.timer == nil {
		return
	}
	line := []rune(fmt.Sprintf("stateup: %s (%.0fs)", oneLine(p.doing), time.Since(p.started).Seconds()))
	if width, _, err := term.GetSize(int(p.out.Fd())); err == nil && width > 1 {
		line = line[:min(len(line), width-1)] // a wrapped line could not be cleared
	}
	fmt.Fprint(p.out, clearLine, string(line))
	p.visible = true
	p.timer.Reset(progressInterval)
}

func (p *progress) stop() {
	if p == nil {
		return
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.timer != nil {
		p.timer.Stop()
	}
	if p.visible {
		fmt.Fprint(p.out, clearLine)
	}
	p.timer, p.visible = nil, false
}
