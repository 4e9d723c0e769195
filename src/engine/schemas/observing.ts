export const OBSERVING_SCHEMAS = {} as const;
