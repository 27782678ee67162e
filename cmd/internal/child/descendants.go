package child

import (
	"os"
	"strconv"
	"strings"
	"time"
)

// descendants returns the processes that have come from one, parents first. Only
// Linux's /proc tells; elsewhere there seem to be none. A process group would be
// simpler, but would cut the program off from the terminal, and from signals that
// are sent to our own group.
func descendants(ancestor int) []*os.Process {
	children := map[int][]int{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		id, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if parent, isRunning := parentOf(id); isRunning {
			children[parent] = append(children[parent], id)
		}
	}
	var processes []*os.Process
	for queue := children[ancestor]; len(queue) > 0; queue = queue[1:] {
		id := queue[0]
		queue = append(queue, children[id]...)
		delete(children, id)
		if process, err := os.FindProcess(id); err == nil {
			processes = append(processes, process)
		}
	}
	return processes
}

// parentOf also tells whether the process runs. One that has ended is listed until
// it has been waited for, which for an orphan in a container may be never.
func parentOf(id int) (parent int, isRunning bool) {
	data, err := os.ReadFile("/proc/" + strconv.Itoa(id) + "/stat")
	if err != nil {
		return 0, false
	}
	// It starts "ID (NAME) STATE PARENT", and NAME may hold anything.
	stat := string(data)
	fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
	if len(fields) < 2 || fields[0] == "Z" {
		return 0, false
	}
	parent, err = strconv.Atoi(fields[1])
	return parent, err == nil
}

// killAt waits for the processes to end, and kills those that outlast the deadline.
func killAt(deadline time.Time, processes []*os.Process) {
	for _, process := range processes {
		for time.Now().Before(deadline) {
			if _, isRunning := parentOf(process.Pid); !isRunning {
				break
			}
			time.Sleep(10 * time.Millisecond)
		}
		_ = process.Kill() // it fails for one that has ended
	}
}
