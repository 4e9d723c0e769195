export const CURATING_SCHEMAS = {} as const;
