/** The dashboard user of every test site, real or imitated. */
export const USER = 'editor';
export const PASSWORD = 'Test-Pass#2027';
