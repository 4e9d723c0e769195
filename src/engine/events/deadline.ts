/** What is kept back from the deadline, for keyword recall and for the answer to travel. */
const RESERVE_MS = 120;

/** The result of `work`, or undefined if it is not there in time. It goes on either way. */
export function until<T>(work: Promise<T>, deadline: number | undefined): Promise<T | undefined> {
  if (deadline === undefined) return work;
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => resolve(undefined), Math.max(0, deadline - Date.now() - RESERVE_MS));
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
