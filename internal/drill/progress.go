package drill

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"
)

// progress keeps one line up to date on a terminal. To a log, it adds a line now and then.
type progress struct {
	out      io.Writer
	terminal bool

	mu          sync.Mutex
	title       string
	done, total int
	shown       time.Time
}

func newProgress(out io.Writer) *progress {
	p := &progress{out: out}
	if file, ok := out.(*os.File); ok {
		info, err := file.Stat()
		p.terminal = err == nil && info.Mode()&os.ModeCharDevice != 0
	}
	return p
}

func (p *progress) begin(title string, total int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.title, p.done, p.total = title, 0, total; total > 0 {
		p.show()
	}
}

func (p *progress) step() {
	p.mu.Lock()
	defer p.mu.Unlock()
	interval := 5 * time.Second
	if p.terminal {
		interval = 50 * time.Millisecond
	}
	if p.done++; p.done == p.total || time.Since(p.shown) >= interval {
		p.show()
	}
}

func (p *progress) show() {
	end := "\n"
	if p.terminal && p.done < p.total {
		end = "\r"
	}
	fmt.Fprintf(p.out, "drill: %s: %d of %s%s", p.title, p.done, plural(p.total, "run"), end)
	p.shown = time.Now()
}
