import type { FileReport } from '../../report/results.js';
import type { Unit } from '../../sources/migrate-file.js';
import { deliver, type Extras } from './deliver.js';
import type { Destination } from './destination.js';

const MOST_UNDER_WAY = 16;

/** Lets the run go on while the disk flushes, and takes the results in the order of the units. */
export class Deliveries {
  private readonly underWay: { unit: Unit; reports: Promise<FileReport[]> }[] = [];

  constructor(
    private readonly destination: Destination,
    private readonly extras: Extras,
    private readonly take: (unit: Unit, reports: FileReport[]) => void,
  ) {}

  async start(unit: Unit): Promise<void> {
    const reports = deliver(unit, this.destination, this.extras);
    // One that fails is awaited in its turn.
    reports.catch(() => undefined);
    this.underWay.push({ unit, reports });
    if (this.underWay.length > MOST_UNDER_WAY) await this.takeOldest();
  }

  /** Also for a run that stops early, which must leave no unit half written. */
  async finish(): Promise<void> {
    await Promise.allSettled(this.underWay.map(({ reports }) => reports));
    while (this.underWay.length > 0) await this.takeOldest();
  }

  private async takeOldest(): Promise<void> {
    const oldest = this.underWay.shift();
    if (oldest) this.take(oldest.unit, await oldest.reports);
  }
}
