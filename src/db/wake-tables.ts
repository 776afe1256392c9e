export type WakeTables = Record<never, never>;

export const WAKE_COMPANY_COLUMNS: Record<keyof WakeTables, "companyUuid"> = {};
