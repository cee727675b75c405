// Writes the CPU time and the peak memory of a run to descriptor 3. The workers are included on Linux.
const { subscribe } = require('node:diagnostics_channel');
const { existsSync, readFileSync, writeSync } = require('node:fs');

const TICKS_IN_A_SECOND = 100;
const usage = { cpuSeconds: 0, megabytes: 0 };

function addWorker(pid) {
  if (!existsSync(`/proc/${pid}`)) return;
  const [userTicks, systemTicks] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(' ').slice(13, 15).map(Number);
  const [, kilobytes = 0] = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8')) ?? [];
  usage.cpuSeconds += (userTicks + systemTicks) / TICKS_IN_A_SECOND;
  usage.megabytes += kilobytes / 1024;
}

// A worker is killed once the run is done, so it cannot report for itself.
subscribe('child_process', ({ process: child }) => {
  const kill = child.kill.bind(child);
  child.kill = (signal) => {
    addWorker(child.pid);
    return kill(signal);
  };
});

process.on('exit', () => {
  const { maxRSS, userCPUTime, systemCPUTime } = process.resourceUsage();
  usage.cpuSeconds += (userCPUTime + systemCPUTime) / 1e6;
  usage.megabytes += maxRSS / 1024;
  writeSync(3, JSON.stringify(usage));
});
